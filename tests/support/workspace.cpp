#include "support/workspace.hpp"

#include <fmt/core.h>
#include <utime.h>

#include "core/json.hpp"
#include "core/text.hpp"

namespace dmarc::test {

Engine tested_engine() {
  const char* chosen = std::getenv("DMARC_TEST_ENGINE");
  const std::string_view name = chosen == nullptr ? "sqlite" : chosen;
  if (name != "sqlite" && name != "postgresql") {
    throw std::runtime_error("DMARC_TEST_ENGINE is neither sqlite nor postgresql");
  }
  return name == "sqlite" ? Engine::sqlite : Engine::postgresql;
}

samples::PostgresServer& shared_postgres() {
  static samples::PostgresServer server;
  return server;
}

Workspace::Workspace(std::string_view configuration, Engine engine)
    : database_(engine == Engine::sqlite ? path("dmarc.db") : shared_postgres().new_ledger()) {
  configure(configuration);
}

void Workspace::configure(std::string_view configuration) {
  write("dmarc-collector.toml", fmt::format("database = \"{}\"\n{}", database_, configuration));
}

std::unique_ptr<samples::Process> Workspace::start(const Arguments& arguments,
                                                   const std::string& input) const {
  Arguments command{build_path("dmarc-collector")};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return std::make_unique<samples::Process>(
      command, samples::ProcessOptions{.folder = path(), .environment = environment, .input = input});
}

Finished Workspace::run(const Arguments& arguments, const std::string& input) const {
  return start(arguments, input)->wait();
}

Json Workspace::json(Arguments arguments, int status) const {
  arguments.insert(arguments.begin(), "--json");
  const Finished finished = run(arguments);
  if (finished.status != status) {
    throw std::runtime_error(fmt::format("`{}` exited with {}, not {}:\n{}{}", join(arguments, " "),
                                         finished.status, status, finished.out, finished.err));
  }
  return Json::parse(finished.out);
}

Json Workspace::import(std::string_view bytes, Arguments options, int status) {
  const std::string file = write(fmt::format("imported/{}", ++files_), bytes);
  const std::time_t arrived = to_epoch(samples::SampleReport{}.begin + std::chrono::days{2}) + files_;
  const utimbuf times{arrived, arrived};
  utime(file.c_str(), &times);
  options.insert(options.begin(), {"import", file});
  return json(std::move(options), status);
}

Json Workspace::import(const samples::SampleReport& report, Arguments options, int status) {
  return import(samples::xml(report), std::move(options), status);
}

}  // namespace dmarc::test
