#pragma once

#include <libpq-fe.h>

#include <string_view>

#include "dmarc/error.hpp"

// The server's and libpq's failures, in plain words. `name` is the database's.
namespace dmarc::sql {

Error connect_error(std::string_view name, const PGconn* connection);
Error lost_connection(std::string_view name);
Error statement_error(std::string_view name, const PGconn* connection, const PGresult* result);

std::string_view sql_state(const PGresult* result);

}  // namespace dmarc::sql
