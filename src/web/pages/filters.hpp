#pragma once

#include "core/json_fwd.hpp"

namespace dmarc::web::pages {

// Mustache cannot format, so a template names the form that it wants, as in {{messages|number}}, and this
// adds a field of that very name beside each `messages`. It also makes strangers' text fit to be shown.
//
//   number, signed   1,200 and +1,200          url            percent-encoded
//   time, ago, span  of a time or a duration   short, digest  cut to 60 and to 12 characters
//   rate, share      of `messages`: 97.3%, 97  grade          good, fair or poor, of `messages`
//   any              not zero, null or empty   is:TEXT        equal to TEXT
//   size             of an array               more           how many an array lost by being cut to 50
void apply_filters(Json& view);

}  // namespace dmarc::web::pages
