#include "samples/process.hpp"

#include <arpa/inet.h>
#include <grp.h>
#include <pwd.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "core/glib.hpp"

namespace dmarc::samples {
namespace {

// Unlike a pipe, it never fills up and blocks the child.
Descriptor memory_file(std::string_view bytes = {}) {
  Descriptor file(memfd_create("stream", MFD_CLOEXEC));
  if (!file || pwrite(file.get(), bytes.data(), bytes.size(), 0) < 0) throw file_error("create", "a stream");
  return file;
}

std::string contents(const Descriptor& file) {
  return read_file("/proc/self/fd/" + std::to_string(file.get()));
}

void prepare_child(void* data) {
  setpgid(0, 0);
  const auto* user = static_cast<const passwd*>(data);
  if (user == nullptr) return;
  if (setgroups(0, nullptr) != 0 || setgid(user->pw_gid) != 0 || setuid(user->pw_uid) != 0) _exit(126);
}

sockaddr_in loopback(int port) {
  return {.sin_family = AF_INET,
          .sin_port = htons(static_cast<std::uint16_t>(port)),
          .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

double seconds(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

bool accepts_connections(int port) {
  const Descriptor probe(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const sockaddr_in address = loopback(port);
  return probe.get() >= 0 &&
         connect(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

}  // namespace

Process::Process(const Arguments& command, const ProcessOptions& options)
    : out_(memory_file()), err_(memory_file()) {
  std::vector<const char*> arguments;
  for (const std::string& argument : command) arguments.push_back(argument.c_str());
  arguments.push_back(nullptr);
  Handle<gchar*, g_strfreev> environment{g_get_environ()};
  for (const auto& [name, value] : options.environment) {
    environment.reset(g_environ_setenv(environment.release(), name.c_str(), value.c_str(), TRUE));
  }
  passwd* user = geteuid() == 0 && !options.user.empty() ? getpwnam(options.user.c_str()) : nullptr;
  const Descriptor input = memory_file(options.input);
  GError* raw = nullptr;
  const auto flags = static_cast<GSpawnFlags>(G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD);
  if (g_spawn_async_with_fds(options.folder.empty() ? nullptr : options.folder.c_str(),
                             const_cast<gchar**>(arguments.data()), environment.get(), flags, prepare_child,
                             user, &pid_, input.get(), out_.get(), err_.get(), &raw) == 0) {
    const Handle<GError, g_error_free> error{raw};
    throw Error(ErrorKind::not_found, error->message, "tools/test installs what the tests need.");
  }
}

Process::~Process() {
  if (pid_ == 0) return;
  kill(-pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void Process::signal(int number) const {
  if (pid_ != 0) kill(pid_, number);
}

bool Process::running() const {
  siginfo_t info{};
  return pid_ != 0 && waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
         info.si_pid == 0;
}

std::string Process::out() const {
  return contents(out_);
}

std::string Process::err() const {
  return contents(err_);
}

Finished Process::wait() {
  int status = 0;
  rusage usage{};
  if (pid_ == 0 || wait4(std::exchange(pid_, 0), &status, 0, &usage) < 0)
    throw file_error("wait for", "a child");
  return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          .out = out(),
          .err = err(),
          .cpu_seconds = seconds(usage.ru_utime) + seconds(usage.ru_stime),
          .peak_bytes = usage.ru_maxrss * 1024};
}

void Process::wait_for_port(int port) const {
  wait_until("a server to listen", [&] {
    if (!running()) throw Error(ErrorKind::unavailable, "a server did not start: " + err());
    return accepts_connections(port);
  });
}

Finished run(const Arguments& command, const ProcessOptions& options) {
  return Process(command, options).wait();
}

void wait_until(std::string_view what, const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes{3};
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw Error(ErrorKind::unavailable, "gave up waiting for " + std::string(what));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds{20});
  }
}

int free_port() {
  const Descriptor probe(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address = loopback(0);
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (probe.get() < 0 || bind(probe.get(), generic, size) != 0 ||
      getsockname(probe.get(), generic, &size) != 0) {
    throw file_error("bind", "a loopback port");
  }
  return ntohs(address.sin_port);
}

}  // namespace dmarc::samples
