#pragma once

#include <string>
#include <string_view>

#include "core/json_fwd.hpp"
#include "dmarc/count.hpp"

namespace dmarc::render {

// Fills the Mustache template of that asset name, escaping for HTML. `{{> name}}` is the asset `name`.
// Null, false, empty text and an empty array skip a section. A number is printed as it is.
std::string fill_template(std::string_view asset_name, const Json& view);

// "97.3%". Never 100% while some failed, nor 0% while some passed; a dash where `whole` is zero.
std::string percent(Count part, Count whole);
std::string signed_number(std::int64_t number);  // "+1,200", "-3", "0"

}  // namespace dmarc::render
