#include "web/http/listener.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <cerrno>
#include <system_error>

#include "core/handle.hpp"

namespace dmarc::web {

Listener::Listener(const ServerOptions& options) {
  const std::string address = options.address.text();
  const std::string host = options.address.is_v4() ? address : "[" + address + "]";
  const auto require = [&](bool worked) {
    if (worked) return;
    throw Error(
        ErrorKind::refused,
        fmt::format("cannot listen on {}:{}: {}", host, options.port, std::generic_category().message(errno)),
        "Choose another address or port with --listen.");
  };

  const addrinfo wanted{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  require(getaddrinfo(address.c_str(), std::to_string(options.port).c_str(), &wanted, &found) == 0);
  const Handle<addrinfo, freeaddrinfo> place(found);

  socket_ = Descriptor(socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const int yes = 1;
  const int number = socket_.get();
  sockaddr_in6 bound{};  // an IPv4 address has its port in the same place
  socklen_t size = sizeof bound;
  require(number >= 0 && setsockopt(number, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) == 0 &&
          bind(number, place->ai_addr, place->ai_addrlen) == 0 && listen(number, SOMAXCONN) == 0 &&
          getsockname(number, reinterpret_cast<sockaddr*>(&bound), &size) == 0);
  url_ = fmt::format("{}://{}:{}/", options.tls() ? "https" : "http", host, ntohs(bound.sin6_port));
}

int Listener::duplicate() const {
  return fcntl(socket_.get(), F_DUPFD_CLOEXEC, 0);
}

}  // namespace dmarc::web
