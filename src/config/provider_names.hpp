#pragma once

#include <string>

#include "dmarc/config.hpp"

namespace dmarc {

// A provider that is shared, or another tenant's, may well be named after a customer. An empty tenant is the
// operator.
inline bool tenant_may_know(const Config& config, const std::string& tenant, const std::string& provider) {
  const auto found = config.providers.find(provider);
  return tenant.empty() || (found != config.providers.end() && found->second.tenant == tenant);
}

}  // namespace dmarc
