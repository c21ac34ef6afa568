#include "providers/scripted_imap.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cctype>
#include <cstring>

namespace dmarc::test {

ScriptedImap::ScriptedImap(Replies replies)
    : replies_(std::move(replies)), listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  replies_.insert({{"", "$ OK done\r\n"},
                   {"CAPABILITY", "* CAPABILITY IMAP4rev1\r\n$ OK done\r\n"},
                   {"LIST", "* LIST () \"/\" INBOX\r\n$ OK done\r\n"},
                   {"EXAMINE", "* 2 EXISTS\r\n* OK [UIDVALIDITY 9] ok\r\n$ OK [READ-ONLY] done\r\n"},
                   {"UID SEARCH", "* SEARCH 7 4\r\n$ OK done\r\n"}});
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(listener_.get(), generic, size) != 0 || listen(listener_.get(), 8) != 0 ||
      getsockname(listener_.get(), generic, &size) != 0) {
    throw file_error("listen on", "a loopback port");
  }
  port_ = ntohs(address.sin_port);
  thread_ = std::jthread([this] {
    while (const Descriptor client{accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)}) serve(client);
  });
}

ScriptedImap::~ScriptedImap() {
  shutdown(listener_.get(), SHUT_RDWR);
}

std::string ScriptedImap::toml(const std::string& login) const {
  return fmt::format("type = \"imap\"\nurl = \"imap://127.0.0.1:{}\"\nuser = \"rua\"\n{}", port_, login);
}

std::vector<std::string> ScriptedImap::received() const {
  const std::scoped_lock lock(mutex_);
  return received_;
}

std::string ScriptedImap::reply_to(std::string line, std::string& tag) {
  if (const auto space = line.find(' ');
      space != std::string::npos && space + 1 < line.size() && std::isupper(line[space + 1]) != 0) {
    tag = line.substr(0, space);
    line.erase(0, space + 1);
  }
  std::string reply;
  for (const auto& [start, text] : replies_) {
    if (line.starts_with(start)) reply = text;
  }
  for (auto at = reply.find('$'); at != std::string::npos; at = reply.find('$')) reply.replace(at, 1, tag);
  const std::scoped_lock lock(mutex_);
  received_.push_back(line);
  return reply;
}

void ScriptedImap::serve(const Descriptor& client) {
  std::string tag;
  for (std::string reply = "* OK ready\r\n";;) {
    const bool last = reply.ends_with(kHangUp);
    send(client.get(), reply.data(), reply.size() - (last ? std::strlen(kHangUp) : 0), MSG_NOSIGNAL);
    if (last) return;
    std::string line;
    for (char letter = 0; letter != '\n';) {
      if (read(client.get(), &letter, 1) != 1) return;
      if (letter != '\r' && letter != '\n') line += letter;
    }
    reply = reply_to(line, tag);
  }
}

}  // namespace dmarc::test
