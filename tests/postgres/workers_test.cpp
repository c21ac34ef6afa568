#include <fmt/core.h>
#include <sys/wait.h>

#include <catch2/catch.hpp>
#include <csignal>
#include <deque>
#include <random>
#include <set>

#include "core/json.hpp"
#include "postgres/proxy.hpp"
#include "samples/servers/report_api.hpp"
#include "sql/database.hpp"
#include "support/workspace.hpp"

namespace dmarc::test {
namespace {

using samples::PostgresServer;
using samples::ReportApi;
using samples::SampleReport;
using namespace std::chrono_literals;

constexpr int kPageSize = 3;

// Providers that all carry the same report IDs. Each has its own figures for every fifth report.
struct Vendors {
  Vendors(int providers, int reports) : versions(static_cast<std::size_t>(providers * reports)) {
    for (int provider = 0; provider < providers; ++provider) {
      ReportApi& api = apis.emplace_back(samples::ReportApiOptions{.page_size = kPageSize});
      for (int number = 0; number < reports; ++number) {
        const SampleReport report{
            .report_id = std::to_string(number),
            .rows = {{.source_ip = fmt::format("192.0.2.{}", number % 5 == 0 ? provider : 99)}}};
        api.add(samples::gzip(samples::xml(report)), report.begin + 48h + number * 1s);
      }
      toml += fmt::format("[providers.p{}]\ninterval = \"1s\"\n{}\n", provider, api.toml());
    }
  }

  std::size_t versions;
  std::deque<ReportApi> apis;
  std::string toml;
};

// All but which provider came first.
Json outcome(const Workspace& folder) {
  std::map<std::string, std::multiset<std::string>> states;
  std::multiset<std::string> versions;
  for (const Json& version : folder.json({"reports", "list"})) {
    states[version["report_id"]].insert(version["state"].get<std::string>());
    versions.insert(version["provider"].dump() + version["sha256"].dump());
  }
  const auto database = sql::connect(folder.database(), sql::IfMissing::fail);
  Json all;
  put(all, "states", states, "versions", versions, "conflicts", folder.json({"conflicts", "list"}).size(),
      "messages", folder.json({"summary", "show", "--period", "2025-11"})["messages"], "sound",
      folder.json({"verify"})["ok"], "deliveries", database->value<int>("SELECT COUNT(*) FROM deliveries"),
      "gaps in events", database->value<int>("SELECT MAX(id) - COUNT(*) FROM events"));
  return all;
}

Json clean_outcome(const Vendors& vendors) {
  const Workspace folder(vendors.toml, Engine::sqlite);
  folder.json({"sync"});
  return outcome(folder);
}

std::size_t versions_in(const Workspace& folder) {
  const Finished listed = folder.run({"reports", "list", "--json"});
  return listed.status == 0 ? Json::parse(listed.out).size() : 0;
}

TEST_CASE("workers that race on the same keys through different providers count each report once") {
  const Vendors vendors(4, 20);
  const Workspace folder(vendors.toml, Engine::postgresql);
  std::vector<std::unique_ptr<samples::Process>> workers;
  for (const char* provider : {"p0", "p1", "p2", "p3"}) workers.push_back(folder.start({"sync", provider}));
  for (const auto& worker : workers) {
    const Finished finished = worker->wait();
    CAPTURE(finished.err);
    CHECK(finished.status == 0);
  }
  const Json raced = outcome(folder);
  CHECK(raced["messages"] == 20);
  CHECK(raced["conflicts"] == 4 * 3);
  CHECK(raced == clean_outcome(vendors));
}

TEST_CASE("a sync whose commit got no answer stores each page once") {
  const Vendors vendors(1, 10);
  const Workspace folder(vendors.toml, Engine::postgresql);
  Proxy proxy(shared_postgres().port());
  const bool stored = GENERATE(true, false);
  // Its fourth commit, after those of the schema, the claim and the run's start.
  proxy.fail_at("', 4, now())", stored ? Proxy::Fault::cut_after : Proxy::Fault::cut_before);
  CHECK(folder.run({"sync", "--db", proxy.reroute(folder.database())}).status == (stored ? 0 : 75));
  REQUIRE(proxy.has_failed());
  folder.json({"sync"});
  CHECK(outcome(folder) == clean_outcome(vendors));
}

TEST_CASE("a domain too long for PostgreSQL's indexes is quarantined, and blocks nothing") {
  Workspace folder("", Engine::postgresql);
  SampleReport report{.domain = ""};
  for (int letter = 0; letter < 499; ++letter) report.domain += "\u0390";  // each folds into six bytes
  CHECK(folder.import(report, {}, 3)["quarantined"] == 1);
}

TEST_CASE("serve answers again by itself after the server has restarted") {
  Workspace folder("", Engine::postgresql);
  folder.import(SampleReport{});
  const std::string token = folder.json({"tokens", "create", "--name", "test", "--role", "viewer"})["token"];
  const int port = samples::free_port();
  const auto serve = folder.start({"serve", "--listen", fmt::format("127.0.0.1:{}", port)});
  serve->wait_for_port(port);
  const auto status = [&] {
    return samples::run({"curl", "-s", "--noproxy", "*", "-o", "/dev/null", "-w", "%{http_code}", "-H",
                         "Authorization: Bearer " + token,
                         fmt::format("http://127.0.0.1:{}/api/v1/reports", port)})
        .out;
  };
  CHECK(status() == "200");
  shared_postgres().stop(PostgresServer::Stop::crash);
  const std::string meanwhile = status();
  shared_postgres().start();
  CHECK(meanwhile == "503");
  CHECK(status() == "200");
}

TEST_CASE("a paused worker's provider is taken over at its page, and the worker commits no more") {
  Vendors vendors(1, 12);
  const Workspace folder(vendors.toml, Engine::postgresql);
  samples::HttpServer& server = vendors.apis[0].server;
  std::atomic<int> pages = 0;
  std::atomic<bool> released = false;
  server.intercept([&](const samples::HttpRequest&) {
    if (++pages == 3) samples::wait_until("the release", [&] { return released.load(); });
    return std::nullopt;
  });
  const auto paused = folder.start({"sync", "--db", folder.database() + "%20-cdmarc.silence_seconds%3D2"});
  samples::wait_until("two pages", [&] { return pages == 3 && versions_in(folder) == 2UL * kPageSize; });
  paused->signal(SIGSTOP);
  // Until one of its threads has taken the signal, the others go on.
  siginfo_t stopped{};
  REQUIRE(waitid(P_PID, static_cast<id_t>(paused->pid()), &stopped, WSTOPPED) == 0);
  released = true;

  samples::wait_until("the takeover", [&] { return folder.run({"sync"}).status == 0; });
  CHECK(pages == 3 + 2);
  const auto database = sql::connect(folder.database(), sql::IfMissing::fail);
  const auto writes = database->value<int>("SELECT writes FROM ledger");
  paused->signal(SIGCONT);
  CHECK(paused->wait().status != 0);
  CHECK(database->value<int>("SELECT writes FROM ledger") == writes);
  CHECK(outcome(folder) == clean_outcome(vendors));
}

TEST_CASE("four workers, killed at random with the server restarted under them, end as a clean run does") {
  Vendors vendors(6, 90);
  const Json clean = clean_outcome(vendors);
  for (ReportApi& api : vendors.apis) api.server.set_latency(800ms);
  const Workspace folder(vendors.toml, Engine::postgresql);
  std::array<std::unique_ptr<samples::Process>, 4> workers;
  for (auto& worker : workers) worker = folder.start({"sync", "--follow"});

  std::mt19937 random(7);
  for (int round = 1; round <= 12; ++round) {
    std::this_thread::sleep_for(std::chrono::milliseconds{random() % 900});
    workers[random() % workers.size()] = folder.start({"sync", "--follow"});
    if (round % 4 != 0) continue;
    shared_postgres().stop(round == 8 ? PostgresServer::Stop::orderly : PostgresServer::Stop::crash);
    shared_postgres().start();
  }
  CHECK(versions_in(folder) < vendors.versions);  // so the rest is up to those that lived through it
  for (ReportApi& api : vendors.apis) api.server.set_latency(0ms);
  samples::wait_until("all reports", [&] { return versions_in(folder) >= vendors.versions; });
  for (const auto& worker : workers) {
    CAPTURE(worker->err());
    CHECK(worker->running());
    CHECK_THAT(worker->err(), !Catch::Contains(PostgresServer::kPassword));
  }
  CHECK(outcome(folder) == clean);
}

}  // namespace
}  // namespace dmarc::test
