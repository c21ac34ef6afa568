#pragma once

#include "sql/database.hpp"

namespace dmarc::sql {

std::unique_ptr<Database> open_postgres(const std::string& url);

}  // namespace dmarc::sql
