#include "core/secrets.hpp"

#include <algorithm>
#include <deque>
#include <mutex>
#include <vector>

#include "core/encoding.hpp"

namespace dmarc {
namespace {

constexpr std::size_t kShortestSecret = 4;  // masking shorter ones would shred ordinary words
constexpr std::size_t kMostSecrets = 8192;  // access tokens are renewed for as long as the process lives

std::mutex mutex;
std::deque<std::string> secrets;  // the most recently used last

}  // namespace

void remember_secret(std::string_view secret) {
  if (secret.size() < kShortestSecret) return;
  const std::scoped_lock lock(mutex);
  for (const std::string& form : {std::string(secret), percent_encode(secret)}) {
    std::erase(secrets, form);
    secrets.push_back(form);
    if (secrets.size() > kMostSecrets) secrets.pop_front();
  }
}

std::string mask_secrets(std::string_view text) {
  std::vector<bool> hidden(text.size());
  {
    const std::scoped_lock lock(mutex);
    for (const std::string& secret : secrets) {
      for (auto at = text.find(secret); at != std::string_view::npos; at = text.find(secret, at + 1)) {
        std::fill_n(hidden.begin() + static_cast<std::ptrdiff_t>(at), secret.size(), true);
      }
    }
  }
  std::string masked;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!hidden[at]) {
      masked += text[at];
    } else if (at == 0 || !hidden[at - 1]) {
      masked += "***";
    }
  }
  return masked;
}

}  // namespace dmarc
