#pragma once

#include <map>
#include <memory>
#include <string>

#include "core/json_fwd.hpp"
#include "samples/postgres.hpp"
#include "samples/process.hpp"
#include "samples/reports.hpp"
#include "support/paths.hpp"

namespace dmarc::test {

using samples::Arguments;
using samples::Finished;

enum class Engine { sqlite, postgresql };

// As DMARC_TEST_ENGINE says; by default SQLite. Runs on PostgreSQL leave out the tests tagged [sqlite].
Engine tested_engine();

// This program's one server, started on first use.
samples::PostgresServer& shared_postgres();

// A user's folder: a configuration, a database of its own, and the real program.
class Workspace : public TempDir {
 public:
  explicit Workspace(std::string_view configuration = {}, Engine engine = tested_engine());

  // Writes dmarc-collector.toml: the database's line, then `configuration`.
  void configure(std::string_view configuration);
  [[nodiscard]] std::string config_path() const { return path("dmarc-collector.toml"); }
  // A path or a URL.
  [[nodiscard]] const std::string& database() const { return database_; }

  [[nodiscard]] std::unique_ptr<samples::Process> start(const Arguments& arguments,
                                                        const std::string& input = {}) const;
  Finished run(const Arguments& arguments, const std::string& input = {}) const;
  // Runs with --json. Throws, with what the program said, unless it exits with `status`.
  Json json(Arguments arguments, int status = 0) const;
  // Imports the bytes as a new file, which arrived later than the one before.
  Json import(std::string_view bytes, Arguments options = {}, int status = 0);
  Json import(const samples::SampleReport& report, Arguments options = {}, int status = 0);

  std::map<std::string, std::string> environment;

 private:
  std::string database_;
  int files_ = 0;
};

}  // namespace dmarc::test
