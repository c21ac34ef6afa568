#pragma once

#include <chrono>
#include <mutex>
#include <string>
#include <thread>
#include <unordered_map>

#include "sql/postgres/url.hpp"
#include "sql/postgres/wire.hpp"

namespace dmarc::sql {

// One connection to the server, from its start until it is lost. The server ends it after a silence, so a
// thread speaks up now and then: that stops when the process is paused or cut off, but not while it is busy.
class Session {
 public:
  explicit Session(const ServerUrl& url);

  // Several statements in the server's own SQL, in one round trip.
  void run(const std::string& script);
  // False if the script gave up waiting for a lock.
  bool run_unless_locked(const std::string& script);
  // One statement in the shared SQL. It is prepared once for each set of parameter types.
  Result execute(std::string_view shared, std::span<const Value> parameters);
  // One statement in the server's own SQL.
  Result execute_native(const std::string& statement, const WireParameters& parameters = {});
  void copy_in(const std::string& statement, std::string_view data);
  // Holds one row at a time. Returns how many there were.
  std::int64_t stream(const std::string& statement, const Database::VisitRow& visit);

  // Between statements. It sends nothing, but notices a server that has hung up.
  [[nodiscard]] bool lost();

  [[nodiscard]] const std::string& schema() const { return schema_; }
  [[nodiscard]] std::chrono::milliseconds silence_limit() const { return silence_limit_; }
  // Tells the server's process for this session from any other, also after a restart.
  [[nodiscard]] const std::string& identity() const { return identity_; }

 private:
  Result checked(PGresult* result);
  Result execute_prepared(std::string key, const WireParameters& parameters,
                          const std::function<std::string()>& statement);
  void set_up();
  void keep_alive(const std::stop_token& stop);

  std::string name_;
  std::mutex mutex_;  // over the connection
  Handle<PGconn, PQfinish> connection_;
  std::unordered_map<std::string, std::string> prepared_;
  std::string schema_;
  std::chrono::milliseconds silence_limit_{};
  std::string identity_;
  std::jthread heartbeat_;  // last, so that it ends first
};

}  // namespace dmarc::sql
