#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/address.hpp"
#include "dmarc/report.hpp"
#include "dmarc/senders.hpp"

// The rules by which a sender gets its name. They read nothing but what they are given.
namespace dmarc::senders {

struct Identity {
  std::string name;  // empty for the unknown
  SenderBasis basis = SenderBasis::unknown;
  std::string_view type;   // of a well-known service
  bool forwarded = false;  // likely
};

// All that an evaluation tells of who sent its mail, as a short text that can serve as a key. A domain that
// did not pass is no part of it, since a forger can claim any.
std::string clue_of(const Evaluation& evaluation);

// The registrable domain, by the Public Suffix List. Empty for a suffix, and for what is no host name.
std::string organisation_of(std::string_view domain);

// Whether the tenant lists the sender under `approved`.
bool is_approved(const Config& config, std::string_view tenant, const Identity& sender);
bool approves_any(const Config& config, std::string_view tenant);

class Namer {
 public:
  explicit Namer(const std::vector<SenderConfig>& configured);

  // From the configuration, else from the domains that passed.
  Identity by_report(std::string_view address, const std::string& clue);
  [[nodiscard]] Identity by_host(std::string_view confirmed_host) const;

 private:
  [[nodiscard]] Identity by_domain(std::string_view domain) const;
  [[nodiscard]] Identity by_clue(std::string_view clue) const;

  std::vector<std::pair<Network, std::string>> networks_;  // the narrowest first
  std::map<std::string, std::string, std::less<>> domains_;
  std::unordered_map<std::string, Identity> known_clues_;
};

}  // namespace dmarc::senders
