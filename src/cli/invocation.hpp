#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "dmarc/ledger.hpp"

namespace dmarc::cli {

// What was typed, by the names in the command's declaration, and the configuration and ledger that it names.
// A value of the wrong form is a usage error.
class Invocation {
 public:
  using Values = std::map<std::string, std::vector<std::string>, std::less<>>;
  explicit Invocation(Values values) : values_(std::move(values)) {}

  [[nodiscard]] bool has(std::string_view name) const { return values_.contains(name); }
  [[nodiscard]] bool json() const { return has("--json"); }
  [[nodiscard]] std::string text(std::string_view name) const;  // empty where absent
  [[nodiscard]] std::vector<std::string> texts(std::string_view name) const;
  [[nodiscard]] std::optional<std::int64_t> number(std::string_view name) const;  // not negative
  [[nodiscard]] std::vector<std::int64_t> numbers(std::string_view name) const;
  [[nodiscard]] std::optional<Time> time(std::string_view name) const;
  [[nodiscard]] std::optional<Period> period(std::string_view name = "--period") const;

  // For an option declared with all_names<E>().
  template <NamedEnum E>
  [[nodiscard]] std::optional<E> choice(std::string_view name) const {
    return from_name<E>(text(name));
  }
  template <class IdType>
  [[nodiscard]] IdType id(std::string_view name = "ID") const {
    return IdType{number(name).value_or(0)};
  }
  // Nothing where none was given.
  template <class IdType>
  [[nodiscard]] std::optional<std::vector<IdType>> ids(std::string_view name = "ID") const {
    if (!has(name)) return std::nullopt;
    std::vector<IdType> all;
    for (const std::int64_t value : numbers(name)) all.push_back(IdType{value});
    return all;
  }

  // Read from its file on every call, with --db applied.
  [[nodiscard]] std::shared_ptr<const Config> load_config() const;
  // Read once.
  const std::shared_ptr<const Config>& config();
  Ledger& ledger(Ledger::Open open = Ledger::Open::existing);
  // --tenant, which must exist; empty where it is absent.
  std::string tenant_filter();

 private:
  Values values_;
  std::shared_ptr<const Config> config_;
  std::optional<Ledger> ledger_;
};

}  // namespace dmarc::cli
