#include "ledger/summaries/sender_names.hpp"

namespace dmarc::ledger {

std::string SenderNames::clue(const Evaluation& evaluation) {
  for (const DkimResult& signature : evaluation.dkim_results) {
    if (signature.result == "pass") return signature.domain;
  }
  for (const SpfResult& check : evaluation.spf_results) {
    if (check.result == "pass") return check.domain;
  }
  return {};
}

std::string SenderNames::name(std::string_view /*source_ip*/, const std::string& clue) const {
  return clue;
}

}  // namespace dmarc::ledger
