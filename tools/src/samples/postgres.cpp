#include "samples/postgres.hpp"

#include <fmt/core.h>
#include <glob.h>
#include <libpq-fe.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "core/glib.hpp"

namespace dmarc::samples {
namespace {

constexpr const char* kUser = "postgres";
constexpr const char* kWhoMayLogIn = "local all postgres trust\nhost all all 127.0.0.1/32 md5\n";

// Debian keeps the server's programs off the PATH.
std::string program(const std::string& name) {
  glob_t found{};
  const Handle<glob_t, globfree> owned{&found};
  if (glob(("/usr/lib/postgresql/*/bin/" + name).c_str(), 0, nullptr, &found) != 0) return name;
  return found.gl_pathv[found.gl_pathc - 1];
}

}  // namespace

PostgresServer::PostgresServer(Disk disk)
    : folder_(fmt::format("{}/dmarc-postgres-XXXXXX", g_get_tmp_dir())), disk_(disk) {
  if (mkdtemp(folder_.data()) == nullptr) throw file_error("create", folder_);
  const passwd* user = geteuid() == 0 ? getpwnam(kUser) : nullptr;
  if (user != nullptr && chown(folder_.c_str(), user->pw_uid, user->pw_gid) != 0) {
    throw file_error("hand over", folder_);
  }
  // A language's collation, as most servers have: its order and its cases are not SQLite's.
  const Finished made =
      run({program("initdb"), "--pgdata", folder_, "--username=postgres", "--no-sync", "--encoding=UTF8",
           "--locale=C.UTF-8", "--locale-provider=icu", "--icu-locale=en-US"},
          {.folder = folder_, .user = kUser});
  if (made.status != 0) throw Error(ErrorKind::storage, "initdb failed: " + made.err);
  const std::string rules = folder_ + "/pg_hba.conf";
  if (g_file_set_contents(rules.c_str(), kWhoMayLogIn, -1, nullptr) == 0 || chmod(rules.c_str(), 0644) != 0) {
    throw file_error("write", rules);
  }
  port_ = free_port();
  start();
  administer(fmt::format("CREATE ROLE dmarc LOGIN PASSWORD '{}'", kPassword), "postgres");
  administer("CREATE DATABASE dmarc OWNER dmarc", "postgres");
}

PostgresServer::~PostgresServer() {
  try {
    stop(Stop::crash);
    run({"rm", "-rf", folder_});
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): only a temporary folder is left
  }
}

void PostgresServer::start() {
  // It also ends if this program is killed. MD5 makes each of the many logins cheap.
  Arguments command{"setpriv", "--pdeathsig=QUIT", program("postgres"), "-D", folder_, "-k", folder_};
  command.insert(command.end(), {"-h", "127.0.0.1", "-p", std::to_string(port_), "--max_connections=200",
                                 "--password_encryption=md5"});
  if (disk_ == Disk::unsynced) command.emplace_back("--fsync=off");
  process_ = std::make_unique<Process>(command, ProcessOptions{.folder = folder_, .user = kUser});
  wait_until("PostgreSQL", [&] {
    if (!process_->running()) throw Error(ErrorKind::storage, "PostgreSQL has ended: " + process_->err());
    return PQping(superuser_url("postgres").c_str()) == PQPING_OK;
  });
}

void PostgresServer::stop(Stop how) {
  if (!process_) return;
  process_->signal(how == Stop::crash ? SIGQUIT : SIGINT);
  process_->wait();
  process_.reset();
}

void PostgresServer::offer_tls(const Authority& authority) {
  const std::string owner = geteuid() == 0 ? kUser : std::to_string(geteuid());
  run({"install", "-m600", "-o", owner, authority.key_file(), folder_ + "/server.key"});
  run({"install", "-m600", "-o", owner, authority.certificate_file(), folder_ + "/server.crt"});
  administer("ALTER SYSTEM SET ssl = on");
  stop(Stop::orderly);
  start();
}

std::string PostgresServer::new_ledger() {
  static std::atomic<int> ledgers = 0;
  const std::string schema = fmt::format("ledger{}", ++ledgers);
  administer(fmt::format("CREATE SCHEMA {} AUTHORIZATION dmarc", schema));
  return fmt::format("postgresql://dmarc:{}@127.0.0.1:{}/dmarc?options=-csearch_path%3D{}", kPassword, port_,
                     schema);
}

std::string PostgresServer::superuser_url(const std::string& database) const {
  return fmt::format("host='{}' port={} user=postgres dbname={}", folder_, port_, database);
}

void PostgresServer::administer(const std::string& statement, const std::string& database) const {
  const Handle<PGconn, PQfinish> connection{PQconnectdb(superuser_url(database).c_str())};
  const Handle<PGresult, PQclear> result{PQexec(connection.get(), statement.c_str())};
  if (PQresultStatus(result.get()) == PGRES_FATAL_ERROR) {
    throw Error(ErrorKind::storage, PQerrorMessage(connection.get()));
  }
}

}  // namespace dmarc::samples
