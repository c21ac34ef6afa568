#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "core/files.hpp"

namespace dmarc::test {

// Stands between clients and a server on loopback, and fails one connection on cue.
class Proxy {
 public:
  enum class Fault {
    cut_before,  // the server never gets the message
    cut_after,   // the server answers it, but the client never hears
    half_open,   // as cut_before, and the server does not notice
    silence,     // from this message on, nothing passes and nothing is closed, as with a paused client
  };

  explicit Proxy(int server_port);
  ~Proxy();

  // The same URL, through the proxy.
  [[nodiscard]] std::string reroute(std::string url) const;
  // Applies once, to the next message from a client that holds `cue`.
  void fail_at(std::string cue, Fault fault);
  [[nodiscard]] bool has_failed() const { return has_failed_; }
  // While so, new connections are closed at once.
  void refuse(bool refusing) { refusing_ = refusing; }

 private:
  void accept_all();
  void relay(Descriptor client, const std::stop_token& stop);
  bool is_cue(std::string_view message);

  int server_port_;
  int port_ = 0;
  Descriptor listener_;
  std::mutex mutex_;
  std::string cue_;
  std::atomic<Fault> fault_{};
  std::atomic<bool> has_failed_ = false;
  std::atomic<bool> refusing_ = false;
  std::vector<std::jthread> relays_;
  std::jthread acceptor_;
};

}  // namespace dmarc::test
