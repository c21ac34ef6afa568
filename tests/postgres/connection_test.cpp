#include <fmt/core.h>

#include <catch2/catch.hpp>
#include <future>

#include "core/text.hpp"
#include "postgres/proxy.hpp"
#include "sql/database.hpp"
#include "sql/postgres/url.hpp"
#include "support/workspace.hpp"

namespace dmarc::test {
namespace {

using Catch::Contains;
using samples::PostgresServer;
using sql::Access;
using sql::Transaction;
using Fault = Proxy::Fault;

constexpr sql::BulkInsert kNotes{"notes", "note"};
constexpr const char* kShortSilence = "%20-cdmarc.silence_seconds%3D2";

std::unique_ptr<sql::Database> open(const std::string& url) {
  return sql::connect(url, sql::IfMissing::create);
}

std::optional<ErrorKind> failure_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.kind();
  }
  return std::nullopt;
}

void store(sql::Database& database, std::string_view note) {
  Transaction write(database, Access::write);
  database.insert(kNotes, note);
  write.commit();
}

struct Served {
  Served() { direct->define("CREATE TABLE notes (note TEXT)"); }
  [[nodiscard]] std::string notes() const {
    return join(direct->column<std::string>("SELECT note FROM notes ORDER BY note"), " ");
  }

  std::string url = shared_postgres().new_ledger();
  std::unique_ptr<sql::Database> direct = open(url);
  Proxy proxy{shared_postgres().port()};
};

TEST_CASE("no password is repeated, however the URL is written") {
  const std::string server = fmt::format("127.0.0.1:{}", shared_postgres().port());
  const std::string closed = fmt::format("127.0.0.1:{}", samples::free_port());
  const std::vector<std::pair<std::string, int>> statuses{
      {"postgresql://dmarc:hush-hush@" + server + "/dmarc", 1},
      {"POSTGRES://dmarc:hush%40hush@" + server + "/dmarc", 1},
      {"postgres://dmarc@" + server + "/dmarc?password=hush%26hush", 1},
      {"postgresql://dmarc:hush-hush@" + closed + "/dmarc", 75},
      {"postgresql://dmarc:hush@hush@" + server + "/dmarc", 2},
      {"postgresql://dmarc:hush/hush@" + server + "/dmarc", 2},
      {"postgresql://dmarc:hush%zzhush@" + server + "/dmarc", 2},
      {"postgresql://" + server + "/dmarc?password=hush&hush", 2},
      {"postgresql://" + server + "?password=hush@hush", 2},
      {"postgresql://dmarc:hush-hush@[::1/dmarc", 2},
      {"postgresql://localhost:hush-hush/dmarc", 2},
      {"postgresql:/dmarc:hush-hush@" + server + "/dmarc", 2},
      {"mysql://dmarc:hush-hush@" + server + "/dmarc", 2},
      {"host=127.0.0.1 password=hush-hush", 2},
  };
  const Workspace folder;
  for (const auto& [url, status] : statuses) {
    const Finished finished = folder.run({"--db", url, "--log-level", "debug", "reports", "list"});
    CAPTURE(url, finished.err);
    CHECK(finished.status == status);
    CHECK_THAT(finished.out + finished.err, !Contains("hush"));
  }
}

TEST_CASE("no password is repeated when the URL is typed in the wrong place") {
  const Workspace folder;
  for (const char* url :
       {"postgresql://dmarc:hush@hush@localhost/x", "postgres://localhost/x?password=hush"}) {
    CHECK_THAT(folder.run({"status", url}).err, Contains("localhost/x") && !Contains("hush"));
  }
}

TEST_CASE("TLS is verified where the URL asks for it") {
  const TempDir folder;
  const samples::Authority authority(folder.path());
  PostgresServer server;
  const std::string url = server.new_ledger() + "&sslmode=verify-full";
  server.offer_tls(authority);
  CHECK_THROWS_WITH(open(url), Contains("certificate"));
  CHECK(open(url + "&sslrootcert=" + authority.ca_file())
            ->value<bool>("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()") == true);
}

TEST_CASE("a database that cannot hold a ledger is refused with the cause") {
  PostgresServer& server = shared_postgres();
  server.administer(
      "CREATE DATABASE latin OWNER dmarc ENCODING LATIN1 LOCALE 'C' LOCALE_PROVIDER libc "
      "TEMPLATE template0");
  const std::string start =
      fmt::format("postgresql://dmarc:{}@127.0.0.1:{}/", PostgresServer::kPassword, server.port());
  CHECK_THROWS_WITH(open(start + "latin"), Contains("LATIN1, not UTF8"));
  CHECK_THROWS_WITH(open(start + "absent"), Contains("does not exist"));
  CHECK_THROWS_WITH(open(start + "dmarc?options=-csearch_path%3Dabsent"), Contains("no schema"));
  CHECK_THROWS_WITH(open(start + "dmarc?sslmode=require"), Contains("does not support SSL"));
}

TEST_CASE("a server on another machine must prove itself, unless the URL says otherwise") {
  const auto mode = [](std::string_view url) {
    auto settings = sql::ServerUrl(url).settings();
    return settings["sslmode"];
  };
  CHECK(mode("postgresql://db.example/dmarc") == "verify-full");
  CHECK(mode("postgresql://localhost,192.0.2.1/dmarc") == "verify-full");
  CHECK(mode("postgresql://localhost/dmarc?hostaddr=192.0.2.1") == "verify-full");
  CHECK(mode("postgresql://db.example/dmarc?sslmode=disable") == "disable");
  CHECK(mode("postgresql://[::1]/dmarc").empty());
  CHECK(mode("postgresql:///dmarc?host=/run/postgresql").empty());
}

TEST_CASE_METHOD(Served, "commits wait for the disk even where the server's default does not") {
  CHECK(open(url + "%20-csynchronous_commit%3Doff")->value<std::string>("SHOW synchronous_commit") == "on");
}

TEST_CASE_METHOD(Served, "a commit that got no answer is reported as it turned out") {
  const auto database = open(proxy.reroute(url));
  const bool first_write = GENERATE(true, false);
  if (!first_write) Transaction(*database, Access::write).commit();
  const auto lock = database->try_lock("mine");

  const Fault fault = GENERATE(Fault::cut_before, Fault::cut_after, Fault::half_open);
  proxy.fail_at("; COMMIT", fault);
  const auto failure = failure_of([&] { store(*database, "doubtful"); });
  REQUIRE(proxy.has_failed());
  CHECK(failure == (fault == Fault::cut_after ? std::nullopt : std::optional(ErrorKind::unavailable)));

  store(*database, "next");
  CHECK(notes() == (fault == Fault::cut_after ? "doubtful next" : "next"));
  CHECK_FALSE(direct->try_lock("mine"));
}

TEST_CASE_METHOD(Served, "while the server stays away, a commit's outcome is said to be unknown") {
  const auto database = open(proxy.reroute(url) + kShortSilence);
  proxy.refuse(true);
  proxy.fail_at("; COMMIT", Fault::cut_after);
  CHECK_THROWS_WITH(store(*database, "doubtful"), Contains("not known whether"));
  proxy.refuse(false);
  store(*database, "next");
  CHECK(notes() == "doubtful next");
}

TEST_CASE_METHOD(Served, "a transaction does not go on over a new connection") {
  const auto database = open(proxy.reroute(url));
  {
    Transaction write(*database, Access::write);
    database->execute("INSERT INTO notes VALUES ('first')");
    proxy.fail_at("second", Fault::cut_before);
    for (const char* statement :
         {"INSERT INTO notes VALUES ('second')", "INSERT INTO notes VALUES ('third')"}) {
      CHECK(failure_of([&] { database->execute(statement); }) == ErrorKind::unavailable);
    }
    CHECK(failure_of([&] { write.commit(); }) == ErrorKind::unavailable);
  }
  store(*database, "next");
  CHECK(notes() == "next");
}

TEST_CASE_METHOD(Served, "a commit after a failed statement fails too") {
  Transaction write(*direct, Access::write);
  CHECK_THROWS(direct->execute("DELETE FROM nowhere"));
  CHECK(failure_of([&] { write.commit(); }) == ErrorKind::storage);
}

TEST_CASE_METHOD(Served, "a holder that is only busy keeps its locks past the silence limit") {
  const auto busy = open(url + kShortSilence);
  const auto lock = busy->try_lock("mine");
  Transaction write(*busy, Access::write);
  busy->insert(kNotes, "slow");
  auto waiting = std::async(std::launch::async, [&] { store(*open(url + kShortSilence), "waited"); });
  CHECK(waiting.wait_for(std::chrono::seconds{4}) == std::future_status::timeout);
  CHECK_FALSE(direct->try_lock("mine"));
  write.commit();
  waiting.get();
  CHECK(notes() == "slow waited");
}

TEST_CASE_METHOD(Served, "a holder that falls silent loses its locks, and may not write again") {
  // In a transaction, and in the middle of a COPY.
  const char* cue = GENERATE("; COMMIT", "PGCOPY");
  const auto silent = open(proxy.reroute(url) + kShortSilence);
  auto lock = silent->try_lock("provider a");
  proxy.fail_at(cue, Fault::silence);
  proxy.refuse(true);
  auto stuck = std::async(std::launch::async, [&] { return failure_of([&] { store(*silent, "stuck"); }); });
  samples::wait_until("the silence", [&] { return proxy.has_failed(); });

  const auto other = open(url + kShortSilence);
  store(*other, "other");
  std::unique_ptr<sql::Lock> taken;
  samples::wait_until("the lock", [&] { return (taken = other->try_lock("provider a")) != nullptr; });
  proxy.refuse(false);
  CHECK(stuck.get() == ErrorKind::unavailable);
  CHECK(failure_of([&] { store(*silent, "late"); }) == ErrorKind::outdated);
  lock.reset();
  store(*silent, "unclaimed");
  CHECK(notes() == "other unclaimed");
}

TEST_CASE_METHOD(Served, "a connection outlives a crash of the server, with what it had committed") {
  store(*direct, "before");
  shared_postgres().stop(PostgresServer::Stop::crash);
  const auto failure = failure_of([&] { store(*direct, "meanwhile"); });
  shared_postgres().start();
  CHECK(failure == ErrorKind::unavailable);
  store(*direct, "since");
  CHECK(notes() == "before since");
}

}  // namespace
}  // namespace dmarc::test
