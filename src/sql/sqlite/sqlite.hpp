#pragma once

#include "sql/database.hpp"

namespace dmarc::sql {

std::unique_ptr<Database> open_sqlite(const std::string& path, IfMissing if_missing);
std::unique_ptr<Database> open_sqlite_draft(const std::string& path);

}  // namespace dmarc::sql
