#pragma once

#include "web/http/message.hpp"
#include "web/pool.hpp"

namespace dmarc::web {

// Finds a request's route, checks that its caller may use it, and turns what goes wrong into an answer.
// `secure` says that browsers reach us over HTTPS.
Response answer(const Request& request, Pools& pools, bool secure);

}  // namespace dmarc::web
