#pragma once

#include "providers/provider.hpp"

// What each type of provider offers to validate() and open().
namespace dmarc::providers {

struct Context {
  const ProviderConfig& config;
  const Limits& limits;
  std::stop_token stop;
};

void validate_folder(const Settings& settings);
std::unique_ptr<Provider> open_folder(const Context& context);

}  // namespace dmarc::providers
