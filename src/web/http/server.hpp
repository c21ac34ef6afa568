#pragma once

#include <functional>
#include <memory>
#include <string>

#include "web/http/message.hpp"
#include "web/http/options.hpp"

namespace dmarc::web {

// HTTP/1.1 through libmicrohttpd, from construction to destruction. Each connection has a thread, so that no
// request waits for another; `answer` is called on all of them.
class Server {
 public:
  using Answer = std::function<Response(const Request&)>;

  Server(const ServerOptions& options, Answer answer);
  ~Server();

  [[nodiscard]] std::string url() const;

 private:
  class Daemon;
  std::unique_ptr<Daemon> daemon_;
};

}  // namespace dmarc::web
