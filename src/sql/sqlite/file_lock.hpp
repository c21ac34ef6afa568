#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "sql/database.hpp"

namespace dmarc::sql {

// Named locks, as single bytes of one file beside the database. The kernel frees a dead process's.
std::unique_ptr<Lock> try_file_lock(const std::string& path, std::string_view name);
std::unique_ptr<Lock> wait_for_file_lock(const std::string& path, std::string_view name);

}  // namespace dmarc::sql
