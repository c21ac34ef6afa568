#include "sql/postgres/errors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>

#include "core/secrets.hpp"
#include "core/text.hpp"

namespace dmarc::sql {
namespace {

constexpr const char* kTryLater = "Check that the server is up, and try again. All that was stored is safe.";

std::string cause(std::string_view name, std::string_view message) {
  return mask_secrets(fmt::format("database {}: {}", name, trim(message.substr(0, message.find('\n')))));
}

}  // namespace

// libpq gives no code for these. A server that speaks another language counts as unavailable.
Error connect_error(std::string_view name, const PGconn* connection) {
  const std::string_view message = PQerrorMessage(connection);
  const auto says = [&](std::initializer_list<std::string_view> phrases) {
    return std::ranges::any_of(phrases, [&](auto phrase) { return message.find(phrase) != message.npos; });
  };
  const std::string text = cause(name, message);
  if (says({"certificate", "does not support SSL"})) {
    return {ErrorKind::storage, text,
            "Name the server's CA in the URL with ?sslrootcert=FILE, or choose another sslmode there."};
  }
  if (says({"authentication failed", "no password", "pg_hba.conf", "permission denied", "role \""})) {
    return {ErrorKind::storage, text, "Check the URL's user and password, and the server's pg_hba.conf."};
  }
  if (says({"does not exist"})) return {ErrorKind::not_found, text, "Create it with `createdb -E UTF8`."};
  if (says({"invalid ", "unrecognized "})) return {ErrorKind::config, text, "Correct the database's URL."};
  return {ErrorKind::unavailable, text, kTryLater};
}

Error lost_connection(std::string_view name) {
  return {ErrorKind::unavailable, cause(name, "the connection was lost"), kTryLater};
}

Error statement_error(std::string_view name, const PGconn* connection, const PGresult* result) {
  const char* primary = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  const std::string text = cause(name, primary == nullptr ? PQerrorMessage(connection) : primary);
  const std::string_view state = sql_state(result);
  if (PQstatus(connection) != CONNECTION_OK) return lost_connection(name);
  // A deadlock, a lock that was not had in time, or a cancelled statement.
  if (state.starts_with("40") || state == "55P03" || state.starts_with("57")) {
    return {ErrorKind::unavailable, text, kTryLater};
  }
  if (state == "53100") {
    return {ErrorKind::storage, cause(name, "the disk is full"),
            "Free some space on the server and run the command again. All that was stored before is safe."};
  }
  if (state == "42501" || state == "25006") {
    return {ErrorKind::storage, text, "Connect to the primary server, as the role that owns the database."};
  }
  return {ErrorKind::storage, text, "The server's log says more."};
}

std::string_view sql_state(const PGresult* result) {
  const char* state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  return state == nullptr ? "" : state;
}

}  // namespace dmarc::sql
