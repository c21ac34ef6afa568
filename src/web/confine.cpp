#include "web/confine.hpp"

#include <set>

#include "config/provider_names.hpp"
#include "core/json.hpp"
#include "dmarc/reports.hpp"

namespace dmarc::web {
namespace {

void blank(Json& object, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (object.contains(name)) object[name] = nullptr;
  }
}

class Confiner {
 public:
  explicit Confiner(Call& call) : call_(call) {}

  void visit(Json& value) {
    if (value.is_object()) confine_object(value);
    for (Json& inner : value) {
      if (inner.is_structured()) visit(inner);
    }
  }

 private:
  void confine_object(Json& object) {
    if (object.contains("trace")) object["trace"] = Json::array();
    if (object.contains("by") && !object.value("by_rule", false) && !is_colleague(object["by"])) {
      blank(object, {"by", "reason"});
    }
    if (object.contains("item")) confine_delivery(object);
    const auto provider = object.find("provider");
    if (provider != object.end() && provider->is_string() &&
        !tenant_may_know(call_.ledger().config(), call_.caller->tenant, provider->get<std::string>())) {
      // An item's name holds the operator's folders.
      blank(object, {"provider", "item"});
    }
  }

  void confine_delivery(Json& delivery) {
    blank(delivery, {"run"});
    const DeliveryId id{delivery.value("id", std::int64_t{0})};
    if (delivery_belongs_to(call_.ledger(), id, call_.caller->tenant)) return;
    blank(delivery, {"id", "item", "path", "size", "sha256"});
    if (delivery["mail"].is_object()) blank(delivery["mail"], {"subject", "message_id"});
  }

  // The operator's own reviewers may name any customer in a reason.
  bool is_colleague(const Json& author) {
    if (call_.caller->role != Role::reviewer || !author.is_string()) return false;
    if (colleagues_.empty()) {
      const auto tokens = list_tokens(call_.ledger());
      for (const Token& token : tokens) {
        if (token.tenant == call_.caller->tenant) colleagues_.insert(token.name);
      }
      // A revoked token's name can be given again, to anyone.
      for (const Token& token : tokens) {
        if (token.tenant != call_.caller->tenant) colleagues_.erase(token.name);
      }
    }
    return colleagues_.contains(author.get<std::string>());
  }

  Call& call_;
  std::set<std::string> colleagues_;
};

}  // namespace

void confine(Call& call, Json& answer) {
  if (call.bound()) Confiner(call).visit(answer);
}

}  // namespace dmarc::web
