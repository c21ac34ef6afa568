#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "core/json_fwd.hpp"
#include "web/call.hpp"

namespace dmarc::web {

enum class Needs { nothing, viewer, reviewer };
constexpr auto names_of(Needs) {
  return std::array{"nothing", "viewer", "reviewer"};
}

// Whether a token that is bound to a tenant may use a route.
enum class Bound { allowed, refused };

struct Route {
  std::string method;
  std::string path;  // {id} stands for a number, and any other {name} for a segment
  Needs needs{};
  Bound bound{};
  std::function<Response(Call&)> handler;
  std::string fields;  // those that an API call takes besides its path's, with spaces between

  [[nodiscard]] bool is_api() const { return path.starts_with("/api/"); }
};

// All that the server answers.
const std::vector<Route>& routes();

void to_json(Json& json, const Route& route);

}  // namespace dmarc::web
