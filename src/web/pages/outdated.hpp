#pragma once

#include "core/json_fwd.hpp"
#include "web/call.hpp"

namespace dmarc::web::pages {

// The versions after `version` and the decisions that have joined its report ID since the page that sent this
// form was made. `view` is that page as it is now.
Json changes_since_shown(Call& call, const Json& view, VersionId version);

}  // namespace dmarc::web::pages
