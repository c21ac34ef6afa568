#pragma once

#include <nlohmann/json_fwd.hpp>

namespace dmarc {

// Keeps fields in the order they were set. Finding a key takes a scan, so text from outside is parsed
// as nlohmann::json instead.
using Json = nlohmann::ordered_json;

}  // namespace dmarc
