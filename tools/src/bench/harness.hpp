#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "samples/process.hpp"

namespace dmarc::bench {

using samples::Arguments;

struct Measured {
  double seconds = 0;
  double cpu_seconds = 0;
  double peak_megabytes = 0;
  std::string out;
};

double seconds_of(const std::function<void()>& work);
// The quickest of `times` runs: noise only ever adds time.
Measured best_of(int times, const std::function<Measured()>& run);

// A row is held against its target where it has one: `value` must be at most `limit`.
struct Target {
  std::string text;
  double value = 0;
  double limit = 0;
};

class Bench {
 public:
  // `new_database` gives the location of an empty database; without it, SQLite files are used.
  Bench(std::string program, std::string folder, bool small, std::function<std::string()> new_database = {});

  [[nodiscard]] bool small() const { return small_; }
  [[nodiscard]] bool on_sqlite() const { return !new_database_; }
  [[nodiscard]] const std::string& program() const { return program_; }
  std::string new_path();  // that does not exist yet
  std::string new_database(const std::string& folder);

  // Prints one line of a Markdown table. Targets are SQLite's unless `any_engine`.
  void row(std::string_view work, std::string_view size, std::string_view measured,
           const std::optional<Target>& target = {}, bool any_engine = false) const;

 private:
  std::string program_;
  std::string folder_;
  bool small_;
  std::function<std::string()> new_database_;
};

// A configuration and an empty ledger in a folder of their own, which goes with it.
class Store {
 public:
  enum class Engine { chosen, sqlite };
  Store(Bench& bench, std::string_view configuration, Engine engine = Engine::chosen);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  void configure(std::string_view configuration) const;
  [[nodiscard]] std::string path(std::string_view name) const { return folder_ + "/" + std::string(name); }
  [[nodiscard]] std::string config_path() const { return path("dmarc-collector.toml"); }
  [[nodiscard]] std::int64_t bytes() const;  // on disk

  // Runs the real program, and throws if it fails.
  Measured run(const Arguments& arguments, bool keep_output = true) const;
  // An import or a sync. Throws unless the JSON field `count` comes to `expected`.
  Measured collect(Arguments arguments, const char* count, std::int64_t expected) const;
  [[nodiscard]] std::unique_ptr<samples::Process> start(const Arguments& arguments) const;

 private:
  std::string program_;
  std::string folder_;
  std::string database_;
};

std::string duration_text(double seconds);

}  // namespace dmarc::bench
