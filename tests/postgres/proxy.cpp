#include "postgres/proxy.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <netinet/tcp.h>
#include <poll.h>

#include <array>

namespace dmarc::test {
namespace {

constexpr int kPollMs = 50;

sockaddr_in loopback(int port) {
  return {.sin_family = AF_INET,
          .sin_port = htons(static_cast<std::uint16_t>(port)),
          .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

Descriptor new_socket() {
  Descriptor made(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const int on = 1;
  setsockopt(made.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  return made;
}

// Empty once the other side has closed.
std::string receive(const Descriptor& from) {
  std::string bytes(std::size_t{1} << 16U, '\0');
  bytes.resize(
      static_cast<std::size_t>(std::max<ssize_t>(recv(from.get(), bytes.data(), bytes.size(), 0), 0)));
  return bytes;
}

bool pass_on(std::string_view bytes, const Descriptor& to) {
  return !bytes.empty() && send(to.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
}

}  // namespace

Proxy::Proxy(int server_port) : server_port_(server_port), listener_(new_socket()) {
  sockaddr_in address = loopback(0);
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(listener_.get(), generic, size) != 0 || getsockname(listener_.get(), generic, &size) != 0 ||
      listen(listener_.get(), SOMAXCONN) != 0) {
    throw file_error("listen on", "a loopback port");
  }
  port_ = ntohs(address.sin_port);
  acceptor_ = std::jthread([this] { accept_all(); });
}

Proxy::~Proxy() {
  shutdown(listener_.get(), SHUT_RDWR);
}

std::string Proxy::reroute(std::string url) const {
  const std::string direct = fmt::format(":{}/", server_port_);
  return url.replace(url.find(direct), direct.size(), fmt::format(":{}/", port_));
}

void Proxy::fail_at(std::string cue, Fault fault) {
  const std::scoped_lock lock(mutex_);
  cue_ = std::move(cue);
  fault_ = fault;
  has_failed_ = false;
}

bool Proxy::is_cue(std::string_view message) {
  const std::scoped_lock lock(mutex_);
  return !cue_.empty() && message.find(cue_) != std::string_view::npos && !has_failed_.exchange(true);
}

void Proxy::accept_all() {
  while (Descriptor client{accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)}) {
    if (refusing_) continue;
    relays_.emplace_back(
        [this](const std::stop_token& stop, Descriptor accepted) { relay(std::move(accepted), stop); },
        std::move(client));
  }
}

void Proxy::relay(Descriptor client, const std::stop_token& stop) {
  const Descriptor server = new_socket();
  const sockaddr_in address = loopback(server_port_);
  if (!server) return;
  if (connect(server.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return;
  std::string message;
  do {
    if (stop.stop_requested() || (!message.empty() && !pass_on(message, server))) return;
    message.clear();
    std::array<pollfd, 2> sides{{{client.get(), POLLIN}, {server.get(), POLLIN}}};
    poll(sides.data(), sides.size(), kPollMs);
    if (sides[1].revents != 0 && !pass_on(receive(server), client)) return;
    if (sides[0].revents != 0) {
      message = receive(client);
      if (message.empty()) return;
    }
  } while (!is_cue(message));

  const Fault fault = fault_;
  if (fault == Fault::cut_after && pass_on(message, server)) receive(server);
  if (fault == Fault::half_open) client = Descriptor();
  if (fault == Fault::half_open || fault == Fault::silence) {
    std::array<pollfd, 1> ended{{{server.get(), POLLRDHUP}}};
    while (!stop.stop_requested() && poll(ended.data(), 1, kPollMs) == 0) {
    }
  }
}

}  // namespace dmarc::test
