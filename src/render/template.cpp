#include "render/template.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <kainjow/mustache.hpp>
#include <map>

#include "core/assets.hpp"
#include "core/json.hpp"
#include "core/text.hpp"

namespace dmarc::render {
namespace {

namespace mustache = kainjow::mustache;

mustache::data data_of(const Json& value) {
  if (value.is_object()) {
    mustache::data object;
    for (auto field = value.begin(); field != value.end(); ++field) object.set(field.key(), data_of(*field));
    return object;
  }
  if (value.is_array()) {
    mustache::data list(mustache::data::type::list);
    for (const Json& element : value) list.push_back(data_of(element));
    return list;
  }
  if (value.is_number()) return json_text(value);
  if (!value.is_string()) return value == true;
  const auto& text = value.get_ref<const std::string&>();
  return text.empty() ? mustache::data(false) : mustache::data(text);
}

// Finds partials among the assets, and never among the values, which may be a stranger's.
class AssetContext : public mustache::context<std::string> {
 public:
  using context::context;

  const mustache::data* get_partial(const std::string& name) const override {
    return &partials_.try_emplace(name, std::string(asset(name))).first->second;
  }

 private:
  mutable std::map<std::string, mustache::data> partials_;
};

}  // namespace

std::string fill_template(std::string_view asset_name, const Json& view) {
  mustache::mustache page{std::string(asset(asset_name))};
  const mustache::data data = data_of(view);
  AssetContext context(&data);
  std::string text = page.render(context);
  if (!page.is_valid()) throw std::logic_error(fmt::format("{}: {}", asset_name, page.error_message()));
  return text;
}

std::string percent(Count part, Count whole) {
  if (whole <= 0) return "–";
  if (part <= 0) return "0%";
  if (part >= whole) return "100%";
  const double share = 100 * static_cast<double>(part) / static_cast<double>(whole);
  return share < 0.1 ? "<0.1%" : fmt::format("{:.1f}%", std::min(share, 99.9));
}

std::string signed_number(std::int64_t number) {
  if (number == 0) return "0";
  return number > 0 ? "+" + group_digits(number) : "-" + group_digits(-number);
}

}  // namespace dmarc::render
