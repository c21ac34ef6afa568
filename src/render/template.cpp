#include "render/template.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <kainjow/mustache.hpp>
#include <map>
#include <mutex>
#include <unordered_map>

#include "core/assets.hpp"
#include "core/json.hpp"
#include "core/text.hpp"

namespace dmarc::render {
namespace {

namespace mustache = kainjow::mustache;

// Lets the engine read a JSON value in place. Its own tree of values is built by copying at every level.
class JsonContext : public mustache::basic_context<std::string> {
 public:
  explicit JsonContext(const Json& view) : scopes_{&view} {}

  void push(const mustache::data* section) override { scopes_.push_back(sources_.at(section)); }
  void pop() override { scopes_.pop_back(); }
  const mustache::data* get_partial(const std::string& /*name*/) const override { return nullptr; }

  const mustache::data* get(const std::string& name) const override {
    if (name == ".") return stand_in(*scopes_.back());
    const auto path = split(name, '.');
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
      if (const Json* value = find(**scope, path)) return stand_in(*value);
    }
    return nullptr;
  }

 private:
  static const Json* find(const Json& scope, const std::vector<std::string_view>& path) {
    const Json* value = &scope;
    for (const std::string_view name : path) {
      if (!value->is_object()) return nullptr;
      const auto& fields = value->get_ref<const Json::object_t&>();
      const auto field = std::ranges::find_if(fields, [&](const auto& entry) { return entry.first == name; });
      if (field == fields.end()) return nullptr;
      value = &field->second;
    }
    return value;
  }

  static mustache::data shallow(const Json& value) {
    if (value.is_array()) return mustache::list(value.size(), true);
    if (value.is_number()) return json_text(value);
    if (!value.is_string()) return value.is_object() || value == true;
    const auto& text = value.get_ref<const std::string&>();
    return text.empty() ? mustache::data(false) : mustache::data(text);
  }

  const mustache::data* stand_in(const Json& value) const {
    const mustache::data& made = made_.emplace_back(shallow(value));
    sources_[&made] = &value;
    for (std::size_t index = 0; value.is_array() && index < value.size(); ++index) {
      sources_[&made.list_value()[index]] = &value[index];
    }
    return &made;
  }

  std::vector<const Json*> scopes_;
  mutable std::deque<mustache::data> made_;
  mutable std::unordered_map<const mustache::data*, const Json*> sources_;
};

// The engine would parse a partial again for every row.
std::string with_partials(std::string_view asset_name) {
  std::string text(asset(asset_name));
  for (std::size_t start = text.find("{{>"); start != std::string::npos; start = text.find("{{>", start)) {
    const std::size_t end = text.find("}}", start);
    text.replace(start, end + 2 - start, asset(trim(text.substr(start + 3, end - start - 3))));
  }
  return text;
}

// Rendering changes nothing in a template that has no partial or lambda, so threads can share one.
mustache::mustache& parsed(std::string_view asset_name) {
  static std::mutex mutex;
  static std::map<std::string, mustache::mustache, std::less<>> templates;
  const std::scoped_lock lock(mutex);
  auto found = templates.find(asset_name);
  if (found == templates.end()) found = templates.emplace(asset_name, with_partials(asset_name)).first;
  mustache::mustache& page = found->second;
  if (!page.is_valid()) throw std::logic_error(fmt::format("{}: {}", asset_name, page.error_message()));
  return page;
}

}  // namespace

std::string fill_template(std::string_view asset_name, const Json& view) {
  JsonContext context(view);
  return parsed(asset_name).render(context);
}

}  // namespace dmarc::render
