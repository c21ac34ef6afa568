#include "cli/invocation.hpp"

#include <fmt/core.h>

#include "core/text.hpp"
#include "dmarc/error.hpp"

namespace dmarc::cli {

std::vector<std::string> Invocation::texts(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::vector<std::string>() : found->second;
}

std::string Invocation::text(std::string_view name) const {
  const auto given = texts(name);
  return given.empty() ? std::string() : given.back();
}

std::vector<std::int64_t> Invocation::numbers(std::string_view name) const {
  std::vector<std::int64_t> all;
  for (const std::string& given : texts(name)) {
    const auto value = parse_integer(trim(given));
    if (!value || *value < 0) {
      throw Error(ErrorKind::usage, fmt::format("{}: \"{}\" is not a number", name, given),
                  "Give a whole number, such as 12.");
    }
    all.push_back(*value);
  }
  return all;
}

std::optional<std::int64_t> Invocation::number(std::string_view name) const {
  const auto all = numbers(name);
  return all.empty() ? std::nullopt : std::optional(all.back());
}

std::optional<Time> Invocation::time(std::string_view name) const {
  if (!has(name)) return std::nullopt;
  const auto parsed = parse_time(text(name));
  if (!parsed) {
    throw Error(ErrorKind::usage, fmt::format("{}: \"{}\" is not a time", name, text(name)),
                "Write it like 2026-11-01 or 2026-11-01T06:00:00Z.");
  }
  return parsed;
}

std::optional<Period> Invocation::period(std::string_view name) const {
  return has(name) ? std::optional(Period::parse(text(name))) : std::nullopt;
}

std::shared_ptr<const Config> Invocation::load_config() const {
  auto loaded = std::make_shared<Config>(dmarc::load_config(text("--config")));
  if (has("--db")) loaded->database = text("--db");
  return loaded;
}

const std::shared_ptr<const Config>& Invocation::config() {
  if (!config_) config_ = load_config();
  return config_;
}

Ledger& Invocation::ledger(Ledger::Open open) {
  if (!ledger_) ledger_.emplace(config(), open);
  return *ledger_;
}

std::string Invocation::tenant_filter() {
  return has("--tenant") ? resolve_tenant(ledger(), text("--tenant")) : std::string();
}

}  // namespace dmarc::cli
