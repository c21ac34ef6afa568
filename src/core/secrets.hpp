#pragma once

#include <string>
#include <string_view>

namespace dmarc {

// From now on, mask_secrets() hides this value, also in its percent-encoded form.
void remember_secret(std::string_view secret);

// Whatever is logged, printed as an error or stored as one passes through here, because servers echo
// credentials in their error texts.
std::string mask_secrets(std::string_view text);

}  // namespace dmarc
