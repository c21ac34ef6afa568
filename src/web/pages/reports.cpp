#include "core/json.hpp"
#include "form/summaries.hpp"
#include "web/access.hpp"
#include "web/api/api.hpp"
#include "web/pages/pages.hpp"
#include "web/pages/view.hpp"

namespace dmarc::web::pages {

Response reports(Call& call) {
  Fields filter;
  for (const char* name : {"tenant", "domain", "period", "state", "provider", "reporter", "report_id",
                           "search", "source", "mail_sender", "mail_dmarc", "summary", "revision"}) {
    if (call.has(name)) filter[name] = call.text(name);
  }
  call.fields.try_emplace("order", "newest");
  Json view = api::reports(call);
  if (const auto id = call.number("summary"))
    put(view, "within", find_summary(call.ledger(), SummaryId{*id}).key);
  put(view, "states", options(values_of<State>(), call.text("state")), "filtered", !filter.empty(),
      "export_link", link("/api/v1/export", filter));
  return show(call, {"reports", "Reports", "reports"}, std::move(view));
}

Response report(Call& call) {
  call.fields.try_emplace("limit", "100");
  Json view = api::report(call);
  return show(call, {"report", "Report " + call.text("id"), "reports"}, std::move(view));
}

Response exclude(Call& call) {
  api::exclude(call);
  return redirect("/reports/" + call.text("id"));
}

Response restore(Call& call) {
  api::restore(call);
  return redirect("/reports/" + call.text("id"));
}

}  // namespace dmarc::web::pages
