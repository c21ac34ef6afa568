#pragma once

#include <stop_token>

#include "sync/pacer.hpp"
#include "sync/work.hpp"

namespace dmarc::sync {

// One run's open provider, and what all its threads share.
struct Link {
  const ProviderConfig& config;
  const Limits& limits;
  const SyncHooks& hooks;
  providers::Provider& provider;
  providers::Traits traits;
  Pacer& pacer;
  std::stop_source stop;  // ends the requests in flight

  void reach(Stage stage, std::int64_t page) const {
    if (hooks.at_stage) hooks.at_stage(stage, page);
  }
};

}  // namespace dmarc::sync
