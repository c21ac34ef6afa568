#pragma once

#include <memory>
#include <string>

#include "samples/process.hpp"
#include "samples/servers/authority.hpp"

namespace dmarc::samples {

// A real PostgreSQL server on loopback, with its data in a temporary folder. Its database `dmarc` belongs to
// the role `dmarc`, which is no superuser and needs a password.
class PostgresServer {
 public:
  static constexpr const char* kPassword = "s3cret-w0rd";
  // Without `synced` it survives its own crash, but not the machine's.
  enum class Disk { unsynced, synced };
  enum class Stop { orderly, crash };

  explicit PostgresServer(Disk disk = Disk::unsynced);
  PostgresServer(const PostgresServer&) = delete;
  PostgresServer& operator=(const PostgresServer&) = delete;
  ~PostgresServer();

  void stop(Stop how);
  void start();                                // on the same port
  void offer_tls(const Authority& authority);  // restarts it
  [[nodiscard]] int port() const { return port_; }

  // The URL of a new, empty schema. It ends in the server's options, so "%20-cNAME%3DVALUE" adds one.
  [[nodiscard]] std::string new_ledger();
  // Runs one statement as the superuser.
  void administer(const std::string& statement, const std::string& database = "dmarc") const;

 private:
  [[nodiscard]] std::string superuser_url(const std::string& database) const;

  std::string folder_;
  Disk disk_;
  int port_ = 0;
  std::unique_ptr<Process> process_;
};

}  // namespace dmarc::samples
