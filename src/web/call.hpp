#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "dmarc/error.hpp"
#include "dmarc/tokens.hpp"
#include "web/http/message.hpp"
#include "web/pool.hpp"

namespace dmarc::web {

// The same for a thing that does not exist and for another tenant's.
Error nothing_here();

// A request's query and its body, which is a form or a JSON object. Empty fields are left out.
Fields fields_of(const Request& request);

// One request with its caller, as a handler sees it. A field of the wrong form is a usage error.
class Call {
 public:
  Call(const Request& request, Pools& pools) : request_(request), pools_(pools) {}

  [[nodiscard]] const Request& request() const { return request_; }
  [[nodiscard]] Pools& pools() { return pools_; }
  Ledger& ledger();
  [[nodiscard]] bool used_ledger() const { return lease_ != nullptr; }

  [[nodiscard]] bool has(std::string_view name) const { return fields.contains(name); }
  [[nodiscard]] std::string text(std::string_view name) const { return value_of(fields, name); }
  [[nodiscard]] bool flag(std::string_view name) const;
  [[nodiscard]] std::optional<std::int64_t> number(std::string_view name) const;  // not negative
  [[nodiscard]] std::optional<Period> period() const;
  template <NamedEnum E>
  [[nodiscard]] std::optional<E> choice(std::string_view name) const {
    if (!has(name)) return std::nullopt;
    constexpr auto kNames = names_of(E{});
    return static_cast<E>(position(name, {kNames.begin(), kNames.end()}));
  }
  template <class IdType>
  [[nodiscard]] IdType id() const {
    return IdType{number("id").value_or(0)};
  }

  [[nodiscard]] std::int64_t limit(std::int64_t usual = 50) const;
  // Asks for one more than limit(), to tell whether there is a next page.
  [[nodiscard]] Paging paging() const;

  // Whether the caller may see one tenant alone.
  [[nodiscard]] bool bound() const { return caller && !caller->tenant.empty(); }
  [[nodiscard]] bool may_see(const std::string& tenant) const { return !bound() || tenant == caller->tenant; }
  // The tenant that was asked for or that the caller is bound to; empty for all.
  std::string tenant();

  Fields fields;                // with those of the path
  std::optional<Token> caller;  // nothing on an open route
  std::string sign_in;          // the cookie's secret, where the caller came with one
  bool secure = false;          // whether the browser reaches us over HTTPS

 private:
  [[nodiscard]] std::size_t position(std::string_view name, const std::vector<std::string>& choices) const;

  const Request& request_;
  Pools& pools_;
  Pool::Lease lease_;
};

}  // namespace dmarc::web
