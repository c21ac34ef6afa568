#pragma once

#include <string>
#include <string_view>

#include "dmarc/ledger.hpp"
#include "dmarc/report.hpp"

namespace dmarc::ledger {

// Names the sources of one summary, which groups them by name and freezes the names with its revision.
// It runs inside a transaction, so it must never wait on the network.
class SenderNames {
 public:
  // What an evaluation tells of who sent the mail. Asked once an evaluation, so it must be quick.
  static std::string clue(const Evaluation& evaluation);

  // Asked once for each address and clue. Empty where the sender is unknown.
  [[nodiscard]] std::string name(std::string_view source_ip, const std::string& clue) const;
};

}  // namespace dmarc::ledger
