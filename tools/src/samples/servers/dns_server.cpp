#include "samples/servers/dns_server.hpp"

#include <fmt/core.h>

namespace dmarc::samples {

void DnsServer::start() {
  process_ = std::make_unique<Process>(
      Arguments{"/usr/sbin/dnsmasq", "--no-daemon", "--conf-file=/dev/null", "--no-resolv", "--no-hosts",
                "--log-queries", "--bind-interfaces", "--listen-address=127.0.0.1",
                fmt::format("--port={}", port_), "--local=/#/", "--host-record=mx1.hosting.co.uk,203.0.113.1",
                "--host-record=o1.sendgrid.net,2001:db8:2::5", "--host-record=o2.sendgrid.net,203.0.113.200",
                "--ptr-record=2.113.0.203.in-addr.arpa,o2.sendgrid.net"});
  process_->wait_for_port(port_);
}

std::string DnsServer::toml(bool on) const {
  return fmt::format("[lookup]\nreverse_dns = {}\ndns_server = '127.0.0.1:{}'\n", on, port_);
}

bool DnsServer::was_asked() const {
  return process_->err().find("query[") != std::string::npos;
}

}  // namespace dmarc::samples
