#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/files.hpp"

namespace dmarc::samples {

using Arguments = std::vector<std::string>;

struct ProcessOptions {
  std::string folder;                              // its working folder
  std::map<std::string, std::string> environment;  // added to ours
  std::string input;
  std::string user;  // to run as, when we are root: some servers refuse to run as root
};

struct Finished {
  int status = 0;  // the exit status, or 128 plus the signal
  std::string out;
  std::string err;
  double cpu_seconds = 0;
  std::int64_t peak_bytes = 0;
};

// A child in its own process group, which is killed if it still runs at the end.
class Process {
 public:
  explicit Process(const Arguments& command, const ProcessOptions& options = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] pid_t pid() const { return pid_; }
  void signal(int number) const;
  [[nodiscard]] bool running() const;
  [[nodiscard]] std::string out() const;  // so far
  [[nodiscard]] std::string err() const;
  Finished wait();
  void wait_for_port(int port) const;  // throws if it ends before it listens there

 private:
  Descriptor out_;
  Descriptor err_;
  pid_t pid_ = 0;
};

Finished run(const Arguments& command, const ProcessOptions& options = {});

// Polls until `condition` holds. Throws, naming `what`, if that takes minutes.
void wait_until(std::string_view what, const std::function<bool()>& condition);

int free_port();  // on 127.0.0.1

}  // namespace dmarc::samples
