#include "bench/harness.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "core/json.hpp"
#include "core/text.hpp"
#include "sql/database.hpp"

namespace dmarc::bench {

double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

Measured best_of(int times, const std::function<Measured()>& run) {
  Measured best = run();
  while (--times > 0) {
    if (Measured next = run(); next.seconds < best.seconds) best = std::move(next);
  }
  return best;
}

std::string duration_text(double seconds) {
  if (seconds < 0.01) return fmt::format("{:.1f} ms", seconds * 1000);
  return seconds < 1 ? fmt::format("{:.0f} ms", seconds * 1000) : fmt::format("{:.2f} s", seconds);
}

Bench::Bench(std::string program, std::string folder, bool small, std::function<std::string()> new_database)
    : program_(std::move(program)),
      folder_(std::move(folder)),
      small_(small),
      new_database_(std::move(new_database)) {}

std::string Bench::new_path() {
  static int made = 0;
  return fmt::format("{}/{}", folder_, ++made);
}

std::string Bench::new_database(const std::string& folder) {
  return on_sqlite() ? folder + "/dmarc.db" : new_database_();
}

void Bench::row(std::string_view work, std::string_view size, std::string_view measured,
                const std::optional<Target>& target, bool any_engine) const {
  std::string verdict;
  if (target && (on_sqlite() || any_engine)) {
    verdict = fmt::format("{}: {}", target->text, target->value <= target->limit ? "met" : "**missed**");
  }
  fmt::print("| {} | {} | {} | {} |\n", work, size, measured, verdict);
  std::fflush(stdout);
}

Store::Store(Bench& bench, std::string_view configuration, Engine engine)
    : program_(bench.program()),
      folder_(bench.new_path()),
      database_(engine == Engine::sqlite ? path("dmarc.db") : bench.new_database(folder_)) {
  std::filesystem::create_directories(folder_);
  configure(configuration);
}

Store::~Store() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

void Store::configure(std::string_view configuration) const {
  write_file(config_path(), fmt::format("database = \"{}\"\n{}", database_, configuration));
}

std::int64_t Store::bytes() const {
  if (std::filesystem::exists(path("dmarc.db"))) {
    return static_cast<std::int64_t>(std::filesystem::file_size(path("dmarc.db")));
  }
  return sql::connect(database_, sql::IfMissing::fail)
      ->value<std::int64_t>(
          "SELECT CAST(SUM(pg_total_relation_size(oid)) AS BIGINT) FROM pg_class "
          "WHERE relkind = 'r' AND relnamespace = CAST(current_schema() AS regnamespace)")
      .value_or(0);
}

Measured Store::run(const Arguments& arguments, bool keep_output) const {
  // A child forked from here would start with this process's memory to its name; one of time(1)'s does not.
  Arguments command{"time", "-f", "%M", "-o", "peak", program_};
  if (!keep_output) command.insert(command.begin(), {"sh", "-c", "exec \"$@\" >/dev/null", "sh"});
  command.insert(command.end(), arguments.begin(), arguments.end());
  samples::Process process(command, {.folder = folder_});
  samples::Finished finished;
  const double seconds = seconds_of([&] { finished = process.wait(); });
  if (finished.status != 0) {
    throw Error(ErrorKind::refused, fmt::format("`{}` exited with {}: {}", join(arguments, " "),
                                                finished.status, shorten(finished.err + finished.out, 2000)));
  }
  return {seconds, finished.cpu_seconds, std::stod(read_file(path("peak"))) * 1024 / 1e6,
          std::move(finished.out)};
}

Measured Store::collect(Arguments arguments, const char* count, std::int64_t expected) const {
  arguments.emplace_back("--json");
  Measured measured = run(arguments);
  if (Json::parse(measured.out).at(count) != expected) {
    throw Error(ErrorKind::refused, fmt::format("`{}` should give {} = {}, but gave {}", join(arguments, " "),
                                                count, expected, shorten(measured.out, 2000)));
  }
  return measured;
}

std::unique_ptr<samples::Process> Store::start(const Arguments& arguments) const {
  Arguments command{program_};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return std::make_unique<samples::Process>(command, samples::ProcessOptions{.folder = folder_});
}

}  // namespace dmarc::bench
