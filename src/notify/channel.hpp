#pragma once

#include <stop_token>

#include "notify/digest.hpp"

// One [notify.NAME]: which events it wants, and how they reach it.
namespace dmarc::notifying {

// Checks the keys of every channel and of [smtp].
void validate(const Config& config);

EventFilter wanted_by(const Settings& channel);

// Returns once the receiver has taken it.
void deliver(const Config& config, const Settings& channel, const Digest& digest,
             const std::stop_token& stop);

}  // namespace dmarc::notifying
