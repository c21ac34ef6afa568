#pragma once

#include <string>

#include "sql/database.hpp"

namespace dmarc::ledger {

// Tells this ledger's events and mails from another's.
std::string unique_name(sql::Database& database);

}  // namespace dmarc::ledger
