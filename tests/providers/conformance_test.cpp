// What every type of provider must do, through the real engine and ledger.
#include <fmt/core.h>

#include <atomic>
#include <catch2/catch.hpp>
#include <cstdlib>
#include <set>

#include "core/files.hpp"
#include "dmarc/ledger.hpp"
#include "dmarc/reports.hpp"
#include "dmarc/sync.hpp"
#include "providers/harness.hpp"
#include "samples/servers/dovecot.hpp"
#include "samples/servers/drop_folder.hpp"
#include "samples/servers/gmail_service.hpp"
#include "samples/servers/graph_service.hpp"
#include "samples/servers/postmark_service.hpp"
#include "samples/servers/report_api.hpp"
#include "samples/servers/s3_service.hpp"
#include "samples/servers/seaweed.hpp"
#include "support/workspace.hpp"

namespace dmarc::test {
namespace {

constexpr int kReports = 5;

std::unique_ptr<samples::Source> start(std::string_view type, const TempDir& folder) {
  using namespace samples;
  if (type == "http")
    return std::make_unique<ReportApi>(ReportApiOptions{.payload = "url", .page_size = 2, .versions = true});
  if (type == "imap") return std::make_unique<Dovecot>(folder.path());
  if (type == "graph") return std::make_unique<GraphService>();
  if (type == "gmail") return std::make_unique<GmailService>();
  if (type == "s3") return std::make_unique<S3Service>();
  if (type == "postmark") return std::make_unique<PostmarkService>();
  if (type == "seaweed") return std::make_unique<Seaweed>(folder.path());
  return std::make_unique<DropFolder>(folder.path());
}

class Counting final : public providers::Provider {
 public:
  Counting(std::unique_ptr<Provider> inner, std::atomic<std::size_t>& fetched)
      : inner_(std::move(inner)), fetched_(fetched) {}

  [[nodiscard]] providers::Traits traits() const override { return inner_->traits(); }
  providers::Page list(const providers::ListRequest& request) override { return inner_->list(request); }
  void fetch(std::span<const providers::Item> items,
             const std::function<void(std::size_t, providers::Download)>& deliver) override {
    fetched_ += items.size();
    inner_->fetch(items, deliver);
  }

 private:
  std::unique_ptr<Provider> inner_;
  std::atomic<std::size_t>& fetched_;
};

struct Crash {};

class Collector {
 public:
  explicit Collector(const std::string& configuration)
      : workspace(configuration),
        ledger_(std::make_shared<Config>(load_config(workspace.config_path())), Ledger::Open::or_create) {}

  Run sync(bool full = false, SyncHooks hooks = {}) {
    fetched = 0;
    hooks.open_provider = [this](const auto&... arguments) {
      return std::make_unique<Counting>(providers::open(arguments...), fetched);
    };
    Run run = sync_providers(ledger_, {.full = full}, hooks).runs.at(0);
    CAPTURE(run.error);
    REQUIRE(run.outcome == RunOutcome::ok);
    return run;
  }

  std::multiset<std::string> stored() {
    std::multiset<std::string> lines;
    for (const ListedVersion& version : list_reports(ledger_, {})) {
      lines.insert(fmt::format("{} {} {} {}", version.report_id, name_of(version.state),
                               format_time(version.arrived_at), version.sha256.hex()));
    }
    return lines;
  }

  Strings gone() {
    Strings ids;
    for (const ListedVersion& version : list_reports(ledger_, {})) {
      if (version.gone_at) ids.push_back(version.report_id);
    }
    return ids;
  }

  Workspace workspace;
  std::atomic<std::size_t> fetched = 0;

 private:
  Ledger ledger_;
};

class Conformance {
 public:
  explicit Conformance(std::string type) : type_(std::move(type)), source_(start(type_, folder_)) {
    configuration_ = "[providers.p]\n" + source_->toml() + (type_ == "http" ? "" : "page_size = 2\n");
    // Two arrive in each second, so that equal times straddle the pages.
    for (int number = 0; number < kReports; ++number) {
      handles_.push_back(add(fmt::format("r{}", number), kArrival + Duration{(number + 1) / 2}));
    }
  }

  void check() {
    CAPTURE(type_);
    Collector clean(configuration_);
    const Run first = clean.sync(false, {.at_stage = [](Stage, std::int64_t) {}});
    REQUIRE(clean.stored().size() == kReports);
    REQUIRE(first.pages >= 3);
    if (type_ != "seaweed")
      CHECK_THAT(*clean.stored().begin(), Catch::StartsWith("r0 counted " + format_time(kArrival)));
    check_stops(clean.stored(), first.pages);
    check_reruns(clean);
    check_changes(clean);
    check_secrets();
  }

 private:
  std::string add(const std::string& report_id, Time arrived_at) {
    const std::string xml = samples::xml({.report_id = report_id});
    return source_->add(type_ == "postmark" ? xml : samples::mail(samples::gzip(xml)), arrived_at);
  }

  void check_stops(const std::multiset<std::string>& expected, std::int64_t pages) {
    for (std::int64_t page = 1; page <= pages; ++page) {
      for (const Stage stage :
           {Stage::before_read, Stage::after_read, Stage::mid_write, Stage::after_commit}) {
        CAPTURE(page, name_of(stage));
        Collector collector(configuration_);
        const auto crash = [&](Stage reached, std::int64_t number) {
          if (reached == stage && number == page) throw Crash{};
        };
        REQUIRE_THROWS_AS(collector.sync(false, {.at_stage = crash}), Crash);
        const std::size_t before = collector.stored().size();
        collector.sync();
        CHECK(collector.fetched == kReports - before);
        CHECK(collector.stored() == expected);
        CHECK(collector.gone().empty());
      }
    }
  }

  static void check_reruns(Collector& collector) {
    const auto before = collector.stored();
    for (const bool full : {false, true}) {
      CAPTURE(full);
      collector.sync(full);
      CHECK(collector.fetched == 0);
      CHECK(collector.stored() == before);
      CHECK(collector.gone().empty());
    }
  }

  void check_changes(Collector& collector) {
    add("new", kArrival + std::chrono::hours{1});
    collector.sync();
    CHECK(collector.fetched == 1);
    CHECK(collector.stored().size() == kReports + 1);

    add("late", kArrival - std::chrono::days{30});
    source_->remove(handles_[2]);
    collector.sync();
    collector.sync(true);
    CHECK(collector.stored().size() == kReports + 2);
    CHECK(collector.gone() == Strings{"r2"});

    if (auto* service = dynamic_cast<samples::Service*>(source_.get())) service->expire_tokens();
    if (auto* dovecot = dynamic_cast<samples::Dovecot*>(source_.get())) dovecot->renumber();
    add("after expiry", kArrival + std::chrono::hours{2});
    for (const bool full : {false, true}) {
      collector.sync(full);
      CHECK(collector.stored().size() == kReports + 3);
      CHECK(collector.gone() == Strings{"r2"});
    }
  }

  void check_secrets() {
    const Workspace workspace(configuration_, Engine::sqlite);
    std::string seen;
    for (const Arguments& command :
         {Arguments{"sync"}, {"providers", "check"}, {"--json", "runs", "show", "1"}, {"--json", "status"}}) {
      const Finished finished = workspace.run(command);
      CAPTURE(command, finished.err);
      CHECK(finished.status == 0);
      seen += finished.out + finished.err;
    }
    seen += read_file(workspace.database());
    REQUIRE(seen.find("after expiry") != std::string::npos);
    for (const std::string& secret : source_->secrets()) CHECK(seen.find(secret) == std::string::npos);
  }

  std::string type_;
  TempDir folder_;
  std::unique_ptr<samples::Source> source_;
  std::string configuration_;
  Strings handles_;
};

TEST_CASE("every type of provider conforms") {
  Conformance(GENERATE("http", "imap", "graph", "gmail", "s3", "postmark", "folder")).check();
}

TEST_CASE("s3 conforms against a real server") {
  if (!samples::Seaweed::program().empty()) {
    Conformance("seaweed").check();
  } else if (std::getenv("CI") != nullptr) {
    FAIL("CI needs SeaweedFS: put `weed` on the PATH, or name it in DMARC_WEED");
  } else {
    WARN("Skipped: SeaweedFS is not installed. Put `weed` on the PATH, or name it in DMARC_WEED");
  }
}

}  // namespace
}  // namespace dmarc::test
