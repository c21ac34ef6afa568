#include <fmt/core.h>

#include "core/text.hpp"
#include "dmarc/error.hpp"
#include "sql/database.hpp"
#include "sql/postgres/postgres.hpp"
#include "sql/postgres/url.hpp"
#include "sql/sqlite/sqlite.hpp"

namespace dmarc::sql {

std::unique_ptr<Database> connect(const std::string& location, IfMissing if_missing) {
  return is_url(location) ? open_postgres(location) : open_sqlite(location, if_missing);
}

std::unique_ptr<Database> connect_to_draft(const std::string& path) {
  return open_sqlite_draft(path);
}

// A mistyped URL must not become a file's name, with its password in it.
bool is_url(std::string_view location) {
  const std::string lower = ascii_lower(trim(location));
  return lower.find("://") != std::string::npos || lower.find("password=") != std::string::npos ||
         lower.starts_with("postgresql:") || lower.starts_with("postgres:");
}

std::string describe(const std::string& location) {
  return is_url(location) ? ServerUrl(location).name() : location;
}

void throw_damaged_value(std::string_view bytes) {
  throw Error(ErrorKind::storage,
              fmt::format("the database holds an unknown value \"{}\"", shorten(bytes, 40)),
              "Run `dmarc-collector verify`.");
}

}  // namespace dmarc::sql
