#include <fmt/core.h>

#include "core/text.hpp"
#include "dmarc/error.hpp"
#include "sql/database.hpp"
#include "sql/sqlite/sqlite.hpp"

namespace dmarc::sql {

std::unique_ptr<Database> connect(const std::string& location, IfMissing if_missing) {
  return open_sqlite(location, if_missing);
}

std::string describe(const std::string& location) {
  return location;
}

void throw_damaged_value(std::string_view bytes) {
  throw Error(ErrorKind::storage,
              fmt::format("the database holds an unknown value \"{}\"", shorten(bytes, 40)),
              "Run `dmarc-collector verify`.");
}

}  // namespace dmarc::sql
