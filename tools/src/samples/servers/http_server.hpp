#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "samples/servers/authority.hpp"

namespace dmarc::samples {

struct HttpRequest {
  std::string method;
  std::string target;                             // as sent
  std::string path;                               // decoded
  std::map<std::string, std::string> parameters;  // of the query or a form, decoded
  std::map<std::string, std::string> headers;     // names in lower case; repeated ones joined by ", "
  std::string body;
  int client_port = 0;  // tells connections apart

  [[nodiscard]] std::string parameter(const std::string& name) const;  // empty if absent
  [[nodiscard]] std::int64_t number(const std::string& name, std::int64_t fallback) const;
  [[nodiscard]] std::string header(const std::string& name) const;
};

struct HttpReply {
  int status = 200;
  std::string body;
  std::multimap<std::string, std::string> headers;
};

// Serves on 127.0.0.1 until it is destroyed. The handler and the hook run on many threads at once.
class HttpServer {
 public:
  using Handler = std::function<HttpReply(const HttpRequest&)>;
  using Hook = std::function<std::optional<HttpReply>(const HttpRequest&)>;

  // With `tls`, it speaks https. Port 0 takes a free one.
  explicit HttpServer(Handler handler, const Authority* tls = nullptr, int port = 0);
  ~HttpServer();

  [[nodiscard]] std::string url() const;  // without a final slash
  void set_latency(std::chrono::milliseconds latency);
  // Sees each request first. A reply that it returns is sent in place of the handler's.
  void intercept(Hook hook);
  // Sends `reply` to the next `times` requests whose target contains `part`. Replaces any other hook.
  void reply_next(HttpReply reply, std::string part = {}, int times = 1);

  [[nodiscard]] std::vector<HttpRequest> requests(
      std::string_view part = {}) const;  // whose target contains it
  void forget_requests();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace dmarc::samples
