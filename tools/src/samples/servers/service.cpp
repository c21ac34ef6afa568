#include "samples/servers/service.hpp"

#include <fmt/core.h>

#include "core/encoding.hpp"
#include "core/json.hpp"
#include "core/text.hpp"

namespace dmarc::samples {

std::string Service::add(std::string_view bytes, Time arrived_at) {
  return add_to({}, bytes, arrived_at);
}

std::string Service::add_to(const std::string& place, std::string_view bytes, Time arrived_at) {
  const std::scoped_lock lock(mutex_);
  last_number_ += 3;
  items_[last_number_] = {.bytes = std::string(bytes), .arrived_at = arrived_at, .place = place};
  changes_.push_back({.item = last_number_, .place = place});
  return std::to_string(last_number_);
}

void Service::move_to(const std::string& place, const std::string& handle) {
  const std::scoped_lock lock(mutex_);
  const std::int64_t number = std::stoll(handle);
  changes_.push_back({.item = number, .place = std::exchange(items_.at(number).place, place), .left = true});
  changes_.push_back({.item = number, .place = place});
}

void Service::remove(const std::string& handle) {
  const std::scoped_lock lock(mutex_);
  const std::int64_t number = std::stoll(handle);
  changes_.push_back({.item = number, .place = items_.at(number).place, .left = true});
  items_.erase(number);
}

void Service::change(const std::string& handle, std::string_view bytes) {
  const std::scoped_lock lock(mutex_);
  Stored& item = items_.at(std::stoll(handle));
  item.bytes = bytes;
  ++item.version;
}

void Service::expire_tokens() {
  const std::scoped_lock lock(mutex_);
  ++generation_;
}

HttpServer::Handler Service::handler() {
  return [this](const HttpRequest& request) {
    const std::scoped_lock lock(mutex_);
    return answer(request);
  };
}

const Service::Stored* Service::find(std::string_view handle) const {
  const auto found = items_.find(parse_integer(handle).value_or(0));
  return found == items_.end() ? nullptr : &found->second;
}

std::string Service::token_for(const std::string& state) const {
  return fmt::format("{}+/={}", generation_, base64url_encode(state));
}

std::optional<std::string> Service::state_of(const std::string& token) const {
  const std::string start = token_for({});
  return token.starts_with(start) ? base64_decode(token.substr(start.size())) : std::nullopt;
}

HttpReply json_reply(const Json& body, int status) {
  return {.status = status, .body = json_text(body), .headers = {{"Content-Type", "application/json"}}};
}

}  // namespace dmarc::samples
