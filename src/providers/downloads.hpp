#pragma once

#include <string_view>

#include "net/reply.hpp"
#include "providers/provider.hpp"

namespace dmarc::providers {

// A provider that needs one request for each item.
class ItemByItem : public Provider {
 public:
  void fetch(std::span<const Item> items, const std::function<void(std::size_t, Download)>& deliver) final;

 private:
  virtual Download download(const Item& item) = 0;
};

// The reply's body, or why this one item failed. Throws where other items would fare no better: on a
// throttle, a passing fault or a refused login.
Download downloaded(net::Reply reply, std::string_view detail = {});

// A server's own id as Item::id: itself, unless it is overlong or not text.
std::string usable_id(std::string_view id);

// Twelve hex digits of the SHA-256, to tell things apart without storing them.
std::string short_hash(std::string_view bytes);

}  // namespace dmarc::providers
