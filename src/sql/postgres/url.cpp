#include "sql/postgres/url.hpp"

#include <fmt/core.h>
#include <glib.h>
#include <libpq-fe.h>
#include <openssl/x509.h>
#include <unistd.h>

#include <algorithm>

#include "core/address.hpp"
#include "core/handle.hpp"
#include "core/secrets.hpp"
#include "core/text.hpp"
#include "dmarc/error.hpp"

namespace dmarc::sql {
namespace {

Error unreadable() {
  return {
      ErrorKind::config, "the database's URL cannot be read",
      "Write it like postgresql://USER@HOST:5432/NAME?sslmode=require. In a name or a password, write @ as "
      "%40, / as %2F, & as %26 and % as %25."};
}

// libpq would take a piece of such a password for a host or a name, and repeat it in its errors.
bool password_is_ambiguous(std::string_view rest) {
  const auto at = rest.find('@');
  if (at == std::string_view::npos) return false;
  return at != rest.rfind('@') || rest.find('/') < at || rest.find("password=") < at;
}

bool on_this_machine(std::string_view host) {
  if (host.empty() || host.starts_with('/') || host.starts_with('@')) return true;  // a Unix socket
  const auto address = Address::parse(host);
  return address ? address->is_loopback() : equal_ignoring_case(host, "localhost");
}

}  // namespace

ServerUrl::ServerUrl(std::string_view url) {
  url = trim(url);
  const auto scheme_end = url.find("://");
  const std::string scheme = ascii_lower(url.substr(0, scheme_end));
  if (scheme != "postgresql" && scheme != "postgres") throw unreadable();
  const std::string rest(url.substr(scheme_end + 3));
  // libpq's own message would quote the URL.
  const Handle<PQconninfoOption, PQconninfoFree> options{
      PQconninfoParse(("postgresql://" + rest).c_str(), nullptr)};
  if (!options || password_is_ambiguous(rest)) throw unreadable();
  for (const PQconninfoOption* option = options.get(); option->keyword != nullptr; ++option) {
    if (option->val != nullptr) settings_[option->keyword] = option->val;
  }
  if (given("port").find_first_not_of("0123456789,") != std::string::npos) throw unreadable();
  remember_secret(given("password"));
  remember_secret(given("sslpassword"));

  const std::string user = given("user");
  const std::string port = given("port");
  name_ = fmt::format("postgresql://{}{}{}{}{}/{}", user, user.empty() ? "" : "@", given("host"),
                      port.empty() ? "" : ":", port, given("dbname"));

  verify_remote_servers();
  settings_["client_encoding"] = "UTF8";
  // Without these, a server that has vanished is waited for for hours.
  settings_.insert({{"fallback_application_name", "dmarc-collector"},
                    {"keepalives_idle", "20"},
                    {"keepalives_interval", "10"},
                    {"tcp_user_timeout", "60000"}});
  if (given("connect_timeout", "PGCONNECT_TIMEOUT").empty()) settings_["connect_timeout"] = "20";
}

std::string ServerUrl::given(const std::string& keyword, const char* variable) const {
  if (const auto found = settings_.find(keyword); found != settings_.end()) return found->second;
  const char* value = variable == nullptr ? nullptr : g_getenv(variable);
  return value == nullptr ? "" : value;
}

// libpq's default would send the password in plain text to whoever answers.
void ServerUrl::verify_remote_servers() {
  if (!given("service", "PGSERVICE").empty()) return;  // its file decides
  const std::string hosts = given("host", "PGHOST") + "," + given("hostaddr", "PGHOSTADDR");
  if (given("sslmode", "PGSSLMODE").empty() && !std::ranges::all_of(split(hosts, ','), on_this_machine)) {
    settings_["sslmode"] = "verify-full";
  }
  if (given("sslmode", "PGSSLMODE") == "verify-full" && given("sslrootcert", "PGSSLROOTCERT").empty() &&
      access(fmt::format("{}/.postgresql/root.crt", g_get_home_dir()).c_str(), F_OK) != 0) {
    settings_["sslrootcert"] = X509_get_default_cert_file();
  }
}

}  // namespace dmarc::sql
