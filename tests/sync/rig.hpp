#pragma once

#include <atomic>
#include <catch2/catch.hpp>

#include "core/clock.hpp"
#include "core/json.hpp"
#include "dmarc/sync.hpp"
#include "samples/servers/report_api.hpp"
#include "support/workspace.hpp"

namespace dmarc::test {

using namespace std::chrono_literals;
using samples::ReportApiOptions;

inline constexpr Time kArrival = from_epoch(1'762'128'000);  // 2025-11-03

// The XML of a report that differs from every other number's. Another count corrects it.
std::string report_xml(int number, Count count = 1, const std::string& domain = "acme.example");

// For this process, while it lives. Waiting takes no time, but moves it on.
class FakeClock : public Clock {
 public:
  explicit FakeClock(Time start = kArrival + 24h);
  ~FakeClock() override { use_clock(nullptr); }

  Time now() override;
  void sleep(std::chrono::milliseconds length, std::stop_token /*stop*/) override { pass(length); }
  void pass(std::chrono::milliseconds length) { milliseconds_ += length.count(); }

 private:
  std::atomic<std::int64_t> milliseconds_;
};

Ledger open_ledger(const Workspace& workspace);

// A workspace whose provider `vendor` reads a sample API.
class Rig : public Workspace {
 public:
  explicit Rig(const ReportApiOptions& options = {}, std::string_view more = {});

  // `more` goes on in the provider's table.
  void set(std::string_view more);
  // Reports `first` to `last`, which arrived a minute apart from kArrival on. Returns their handles.
  std::vector<std::string> add(int first, int last);

  // Through the library, and so by the FakeClock.
  Run sync(const SyncRequest& request = {}, const SyncHooks& hooks = {}) const;
  [[nodiscard]] Json status() const;  // of the provider
  [[nodiscard]] std::size_t downloads() const { return api.server.requests("/files/").size(); }

  samples::ReportApi api;
};

// All that a clean run and a rerun must agree on, a line for each thing.
std::vector<std::string> stored_state(const Workspace& workspace);
std::vector<std::string> gone_reports(const Workspace& workspace);
std::int64_t count_events(const Workspace& workspace, std::string_view kind);

}  // namespace dmarc::test
