#include "simulation/model.hpp"

#include <algorithm>

namespace dmarc::test {

void Model::store(const std::string& provider, const Sha256& fingerprint, const Document& document) {
  const auto any_earlier = [&](const auto& matches) {
    return std::ranges::any_of(versions, [&](const ModelVersion& earlier) {
      return earlier.document.report == document.report && matches(earlier);
    });
  };
  ModelVersion version{provider, document, fingerprint};
  if (any_earlier([&](const ModelVersion& earlier) { return earlier.fingerprint == fingerprint; })) {
    version.copy = true;
  } else if (any_earlier(
                 [&](const ModelVersion& earlier) { return earlier.document.says_the_same(document); })) {
    version.conflict = "cosmetic";
    version.decision = "reject";
  } else if (any_earlier([&](const ModelVersion& earlier) { return earlier.document.day == document.day; })) {
    version.conflict = "changed";
  } else if (any_earlier([](const ModelVersion&) { return true; })) {
    version.conflict = "id-reuse";
    version.decision = "keep-both";
  }
  versions.push_back(std::move(version));
}

bool Model::has(const std::string& provider, const Sha256& fingerprint) const {
  return std::ranges::any_of(versions, [&](const ModelVersion& version) {
    return version.provider == provider && version.fingerprint == fingerprint;
  });
}

std::vector<std::string> Model::states() const {
  std::vector<std::string> states;
  for (const ModelVersion& version : versions) {
    std::string state = "counted";
    if (version.copy) state = "copy";
    if (!version.conflict.empty() && version.decision.empty()) state = "pending";
    if (version.decision == "reject") state = "rejected";
    for (std::size_t index = 0; index < states.size() && state == "counted"; ++index) {
      const Document& earlier = versions[index].document;
      const bool collides = earlier.report == version.document.report && earlier.day == version.document.day;
      if (states[index] == "counted" &&
          (earlier.says_the_same(version.document) || (collides && version.decision == "accept"))) {
        states[index] = "superseded";
      }
    }
    states.push_back(state);
  }
  for (std::size_t index = 0; index < states.size(); ++index) {
    if (versions[index].excluded) states[index] = "excluded";
  }
  return states;
}

Count Model::messages_of(const std::string& tenant) const {
  const std::vector<std::string> all = states();
  Count messages = 0;
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (all[index] == "counted" && versions[index].document.tenant() == tenant)
      messages += versions[index].document.messages;
  }
  return messages;
}

}  // namespace dmarc::test
