#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

// The command reference in its three forms, made from the same declarations as --help.
namespace dmarc::cli {

std::string markdown_manual(const std::vector<Command>& commands);
std::string man_page(const std::vector<Command>& commands);
std::string bash_completion(const std::vector<Command>& commands);

}  // namespace dmarc::cli
