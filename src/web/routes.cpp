#include "web/routes.hpp"

#include "core/json.hpp"
#include "core/text.hpp"
#include "web/api/api.hpp"
#include "web/confine.hpp"
#include "web/pages/pages.hpp"

namespace dmarc::web {
namespace {

std::function<Response(Call&)> json(Json (*answer)(Call&)) {
  return [answer](Call& call) {
    Json value = answer(call);
    confine(call, value);
    return api::json_response(value);
  };
}

Response healthy(Call& call) {
  // Any query would do, and this one is the cheapest.
  find_token(call.ledger(), {});
  return {.body = "ok\n"};
}

std::vector<Route> make_routes() {
  using enum Needs;
  constexpr Bound kAll = Bound::allowed;
  constexpr Bound kStaff = Bound::refused;
  const std::string paged = "cursor limit order";
  const std::string report_filter =
      "tenant domain period state provider reporter report_id search source mail_sender mail_dmarc summary "
      "revision";
  // clang-format off
  return {
    {"GET",  "/healthz",                   nothing,  kAll,   healthy},
    {"GET",  "/metrics",                   viewer,   kAll,   api::metrics},

    {"POST", "/sign-in",                   nothing,  kAll,   pages::sign_in},
    {"GET",  "/sign-in",                   viewer,   kAll,   pages::signed_in},
    {"POST", "/sign-out",                  viewer,   kAll,   pages::sign_out},
    {"GET",  "/",                          viewer,   kAll,   pages::overview},
    {"GET",  "/conflicts",                 viewer,   kAll,   pages::conflicts},
    {"GET",  "/conflicts/{id}",            viewer,   kAll,   pages::conflict},
    {"POST", "/conflicts/{id}",            reviewer, kAll,   pages::decide},
    {"GET",  "/summaries",                 viewer,   kAll,   pages::summaries},
    {"POST", "/summaries/recompute",       reviewer, kAll,   pages::recompute},
    {"GET",  "/tenants/{tenant}",          viewer,   kAll,   pages::summary},
    {"POST", "/tenants/{tenant}/issue",    reviewer, kAll,   pages::issue},
    {"GET",  "/tenants/{tenant}/senders",  viewer,   kAll,   pages::senders},
    {"GET",  "/domains",                   viewer,   kAll,   pages::domains},
    {"GET",  "/reports",                   viewer,   kAll,   pages::reports},
    {"GET",  "/reports/{id}",              viewer,   kAll,   pages::report},
    {"POST", "/reports/{id}/exclude",      reviewer, kAll,   pages::exclude},
    {"POST", "/reports/{id}/restore",      reviewer, kAll,   pages::restore},
    {"GET",  "/providers",                 viewer,   kStaff, pages::providers},
    {"GET",  "/runs/{id}",                 viewer,   kStaff, pages::run},
    {"GET",  "/quarantine",                viewer,   kStaff, pages::quarantine},
    {"POST", "/quarantine/retry",          reviewer, kStaff, pages::retry},
    {"POST", "/quarantine/{id}/dismiss",   reviewer, kStaff, pages::dismiss},

    {"GET",  "/api/v1/openapi.json",       viewer,   kAll,   api::openapi},
    {"GET",  "/api/v1/me",                 viewer,   kAll,   json(api::me)},
    {"GET",  "/api/v1/reports",            viewer,   kAll,   json(api::reports),    report_filter + " " + paged},
    {"GET",  "/api/v1/reports/{id}",       viewer,   kAll,   json(api::report),     "source cursor limit"},
    {"GET",  "/api/v1/reports/{id}/xml",   viewer,   kAll,   api::report_xml},
    {"POST", "/api/v1/reports/{id}/exclude",     reviewer, kAll, json(api::exclude), "reason stamp dry_run"},
    {"POST", "/api/v1/reports/{id}/restore",     reviewer, kAll, json(api::restore), "reason stamp dry_run"},
    {"GET",  "/api/v1/deliveries/{id}",    viewer,   kAll,   api::delivery},
    {"GET",  "/api/v1/export",             viewer,   kAll,   api::export_file,      report_filter + " format"},
    {"GET",  "/api/v1/conflicts",          viewer,   kAll,   json(api::conflicts),  "tenant domain reporter class all " + paged},
    {"GET",  "/api/v1/conflicts/{id}",     viewer,   kAll,   json(api::conflict),   "cursor limit"},
    {"POST", "/api/v1/conflicts/{id}/decisions", reviewer, kAll, json(api::decide), "decision reason stamp older dry_run"},
    {"GET",  "/api/v1/summaries",          viewer,   kAll,   json(api::summaries),  "tenant domain period stale " + paged},
    {"POST", "/api/v1/summaries/recompute",      reviewer, kAll, json(api::recompute), "tenant domain period"},
    {"GET",  "/api/v1/tenants",            viewer,   kAll,   json(api::tenants),    "search period cursor limit"},
    {"GET",  "/api/v1/tenants/{tenant}/summary",            viewer,   kAll, json(api::summary),    "period domain revision"},
    {"GET",  "/api/v1/tenants/{tenant}/summary/file",       viewer,   kAll, api::summary_file,     "period domain revision format"},
    {"GET",  "/api/v1/tenants/{tenant}/summary/difference", viewer,   kAll, json(api::difference), "period domain from to"},
    {"GET",  "/api/v1/tenants/{tenant}/summary/revisions",  viewer,   kAll, json(api::revisions),  "period domain cursor limit"},
    {"POST", "/api/v1/tenants/{tenant}/summary/revisions",  reviewer, kAll, json(api::issue),      "period domain partial"},
    {"GET",  "/api/v1/tenants/{tenant}/senders",            viewer,   kAll, json(api::senders),    "period domain cursor limit"},
    {"GET",  "/api/v1/domains",            viewer,   kAll,   json(api::domains),    "tenant search period sort descending cursor limit"},
    {"GET",  "/api/v1/events",             viewer,   kAll,   json(api::events),     "tenant kind cursor limit"},
    {"GET",  "/api/v1/status",             viewer,   kStaff, json(api::status)},
    {"GET",  "/api/v1/providers",          viewer,   kStaff, json(api::providers),  "cursor limit"},
    {"GET",  "/api/v1/runs",               viewer,   kStaff, json(api::runs),       "provider " + paged},
    {"GET",  "/api/v1/runs/{id}",          viewer,   kStaff, json(api::run),        "cursor limit"},
    {"GET",  "/api/v1/quarantine",         viewer,   kStaff, json(api::quarantine), "reason provider tenant domain dismissed " + paged},
    {"POST", "/api/v1/quarantine/retry",         reviewer, kStaff, json(api::retry), "id reason provider tenant domain"},
    {"POST", "/api/v1/quarantine/{id}/dismiss",  reviewer, kStaff, json(api::dismiss)},
  };
  // clang-format on
}

}  // namespace

const std::vector<Route>& routes() {
  static const std::vector<Route> all = make_routes();
  return all;
}

void to_json(Json& json, const Route& route) {
  put(json, "method", route.method, "path", route.path, "needs", route.needs, "bound_tokens",
      route.bound == Bound::allowed, "fields",
      route.fields.empty() ? Json::array() : Json(split(route.fields, ' ')));
}

}  // namespace dmarc::web
