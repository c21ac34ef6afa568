#pragma once

#include <span>
#include <string>
#include <string_view>

#include "sql/value.hpp"

// Turns the shared SQL that sql/database.hpp describes into each engine's own.
namespace dmarc::sql {

std::string in_sqlite_dialect(std::string_view shared);

// The result depends on the parameters' types, not on their values. A NULL is written into the text, since
// the server could not always tell its type; the others are numbered in order.
std::string in_postgres_dialect(std::string_view shared, std::span<const Value> parameters = {});

}  // namespace dmarc::sql
