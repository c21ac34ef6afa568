#pragma once

#include <optional>

#include "cli/invocation.hpp"

namespace dmarc::cli {

struct Request {
  const Command* command = nullptr;
  Invocation::Values values;
};

// Nothing if it has answered --help or --version itself. Throws a usage error.
std::optional<Request> parse(const std::vector<Command>& commands, int count, char** arguments);

}  // namespace dmarc::cli
