#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <map>
#include <mutex>
#include <thread>

namespace dmarc::web {

// Cuts off the clients that take too long or are too many. libmicrohttpd's own timeout starts again with
// every byte, so it would wait for ever on one that dribbles.
class Connections {
 public:
  explicit Connections(std::size_t most);

  // Where there are too many, the one that has kept us waiting longest makes room.
  void add(int socket, std::chrono::seconds allowed);
  void remove(int socket);  // before it is closed

  void await_request(int socket, std::chrono::seconds allowed);
  void work(int socket);  // the time is ours, and not limited
  void await_reading(int socket, std::chrono::seconds allowed);

  // Lets the answers that are under way finish, but no longer than `allowed`.
  void drain(std::chrono::seconds allowed);

 private:
  using Clock = std::chrono::steady_clock;
  enum class Phase { request, answer, working, cut };  // in the order of making room
  struct Connection {
    Phase phase = Phase::request;
    Clock::time_point deadline;
  };

  void enter(int socket, Phase phase, std::chrono::seconds allowed);
  void watch(const std::stop_token& stop);
  static void cut(int socket, Connection& connection);

  std::size_t most_;
  std::mutex mutex_;
  std::condition_variable_any never_;
  std::map<int, Connection> open_;
  std::jthread watcher_;
};

}  // namespace dmarc::web
