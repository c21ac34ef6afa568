// What the program sends or asks of others, against receivers on loopback.
#include <fmt/core.h>

#include "bench/full_store.hpp"
#include "bench/groups.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "samples/servers/dns_server.hpp"
#include "samples/servers/http_server.hpp"
#include "samples/servers/mail_server.hpp"

namespace dmarc::bench {

void bench_messages(Bench& bench, const FullStores& stores) {
  const samples::HttpServer hook([](const samples::HttpRequest&) { return samples::HttpReply{}; });
  samples::MailServer mail;
  mail.start();
  std::size_t tenants = 0;
  for (const auto& store : stores) {
    store->configure_with("contacts = ['ann@customer.example']\n",
                          fmt::format("{}[notify.hook]\nurl = '{}'\n", mail.toml(), hook.url()));
    tenants += static_cast<std::size_t>(store->workload.domains);
  }
  time_command(bench, stores, "notify");
  time_command(bench, stores, "summary send --all-tenants");
  if (hook.requests().size() != stores.size() || mail.mails().size() != tenants) {
    throw Error(ErrorKind::refused, "each store should send one notification, and one mail a tenant");
  }
  for (const auto& store : stores) store->configure_with({}, {});
}

void bench_lookups(Bench& bench) {
  samples::DnsServer dns;
  dns.start();
  for (const std::int64_t reports : {500, 5'000}) {
    const Workload workload{.reports = reports};
    const Store store(bench, workload.tenants_toml() + dns.toml());
    store.collect({"import", write_files(workload, Wrapping::gzip, store.path("in")).path}, "new", reports);
    const Measured measured = store.run({"senders", "lookup", "--json"});
    const std::int64_t asked = Json::parse(measured.out).at("asked");
    bench.row("`senders lookup` (dnsmasq)", fmt::format("{} addresses", group_digits(asked)),
              duration_text(measured.seconds));
  }
}

}  // namespace dmarc::bench
