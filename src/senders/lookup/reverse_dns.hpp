#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/address.hpp"
#include "dmarc/config.hpp"

namespace dmarc::senders {

// Checks the keys of [lookup].
void validate_lookup(const Settings& lookup);

// For each address, all at once: the name that it points to, if that name points back to it. Empty where
// there is none, and nothing where a server gave no answer. Throws `stopped`.
std::vector<std::optional<std::string>> confirmed_hosts(const Settings& lookup,
                                                        const std::vector<Address>& addresses,
                                                        const std::stop_token& stop);

}  // namespace dmarc::senders
