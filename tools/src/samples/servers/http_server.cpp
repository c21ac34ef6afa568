#include "samples/servers/http_server.hpp"

#include <httplib.h>

#include "core/text.hpp"
#include "dmarc/error.hpp"

namespace dmarc::samples {
namespace {

constexpr std::size_t kThreads = 24;  // each open connection holds one

std::string value_in(const std::map<std::string, std::string>& fields, const std::string& name) {
  const auto found = fields.find(name);
  return found == fields.end() ? std::string() : found->second;
}

HttpRequest translate(const httplib::Request& request) {
  HttpRequest plain{.method = request.method,
                    .target = request.target,
                    .path = request.path,
                    .parameters = {request.params.begin(), request.params.end()},
                    .body = request.body,
                    .client_port = request.remote_port};
  for (const auto& [name, value] : request.headers) {
    std::string& joined = plain.headers[ascii_lower(name)];
    joined += (joined.empty() ? "" : ", ") + value;
  }
  return plain;
}

}  // namespace

std::string HttpRequest::parameter(const std::string& name) const {
  return value_in(parameters, name);
}

std::int64_t HttpRequest::number(const std::string& name, std::int64_t fallback) const {
  return parse_integer(parameter(name)).value_or(fallback);
}

std::string HttpRequest::header(const std::string& name) const {
  return value_in(headers, name);
}

struct HttpServer::State {
  Handler handler;
  std::unique_ptr<httplib::Server> server;
  std::string url;
  std::thread thread;
  std::mutex mutex;  // for the rest
  Hook hook;
  std::chrono::milliseconds latency{0};
  std::vector<HttpRequest> log;

  void serve(const httplib::Request& raw, httplib::Response& response) {
    const HttpRequest request = translate(raw);
    std::unique_lock lock(mutex);
    log.push_back(request);
    const Hook first = hook;
    const auto delay = latency;
    lock.unlock();
    std::this_thread::sleep_for(delay);
    auto reply = first ? first(request) : std::nullopt;
    if (!reply) reply = handler(request);
    response.status = reply->status;
    response.headers = {reply->headers.begin(), reply->headers.end()};
    if (!response.has_header("Content-Type")) response.set_header("Content-Type", "application/octet-stream");
    response.body = std::move(reply->body);
  }
};

HttpServer::HttpServer(Handler handler, const Authority* tls, int port) : state_(std::make_unique<State>()) {
  state_->handler = std::move(handler);
  state_->server = tls == nullptr ? std::make_unique<httplib::Server>()
                                  : std::make_unique<httplib::SSLServer>(tls->certificate_file().c_str(),
                                                                         tls->key_file().c_str());
  httplib::Server& server = *state_->server;
  server.new_task_queue = [] { return new httplib::ThreadPool(kThreads); };
  server.set_tcp_nodelay(true).set_keep_alive_max_count(1'000'000).set_keep_alive_timeout(2);
  const auto serve = [state = state_.get()](const auto& request, auto& response) {
    state->serve(request, response);
  };
  server.Get(".*", serve).Post(".*", serve).Put(".*", serve).Delete(".*", serve);

  socket_t listener = INVALID_SOCKET;
  server.set_socket_options([&listener](socket_t socket) {
    const int on = 1;
    setsockopt(listener = socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  const int bound =
      port == 0 ? server.bind_to_any_port("127.0.0.1") : (server.bind_to_port("127.0.0.1", port) ? port : -1);
  if (bound < 0) throw Error(ErrorKind::unavailable, "cannot listen on 127.0.0.1", "Choose another port.");
  server.set_socket_options(nullptr);
  ::listen(listener, SOMAXCONN);  // httplib's backlog of 5 would drop parallel connections for a second
  state_->url = (tls == nullptr ? "http://127.0.0.1:" : "https://127.0.0.1:") + std::to_string(bound);
  state_->thread = std::thread([&server] { server.listen_after_bind(); });
  while (!server.is_running()) std::this_thread::yield();
}

HttpServer::~HttpServer() {
  state_->server->stop();
  state_->thread.join();
}

std::string HttpServer::url() const {
  return state_->url;
}

void HttpServer::set_latency(std::chrono::milliseconds latency) {
  const std::scoped_lock lock(state_->mutex);
  state_->latency = latency;
}

void HttpServer::intercept(Hook hook) {
  const std::scoped_lock lock(state_->mutex);
  state_->hook = std::move(hook);
}

void HttpServer::reply_next(HttpReply reply, std::string part, int times) {
  intercept([reply = std::move(reply), part = std::move(part),
             left = std::make_shared<std::atomic<int>>(times)](const HttpRequest& request) {
    const bool due = request.target.find(part) != std::string::npos && left->fetch_sub(1) > 0;
    return due ? std::optional(reply) : std::nullopt;
  });
}

std::vector<HttpRequest> HttpServer::requests(std::string_view part) const {
  const std::scoped_lock lock(state_->mutex);
  std::vector<HttpRequest> found;
  for (const HttpRequest& request : state_->log) {
    if (request.target.find(part) != std::string::npos) found.push_back(request);
  }
  return found;
}

void HttpServer::forget_requests() {
  const std::scoped_lock lock(state_->mutex);
  state_->log.clear();
}

}  // namespace dmarc::samples
