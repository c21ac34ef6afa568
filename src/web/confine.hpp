#pragma once

#include "core/json_fwd.hpp"
#include "web/call.hpp"

namespace dmarc::web {

// Handlers select only a bound caller's own rows. This is the second half: every answer, page or JSON, passes
// through here to lose the fields of those rows that may speak of others.
void confine(Call& call, Json& answer);

}  // namespace dmarc::web
