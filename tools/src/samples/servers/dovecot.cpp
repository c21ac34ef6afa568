#include "samples/servers/dovecot.hpp"

#include <fmt/core.h>
#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "samples/servers/drop_folder.hpp"

namespace dmarc::samples {
namespace {

const passwd& server_user() {
  const passwd* user = geteuid() == 0 ? getpwnam("nobody") : getpwuid(geteuid());
  if (user == nullptr) throw Error(ErrorKind::not_found, "there is no user for Dovecot to run as");
  return *user;
}

void hand_over(const std::string& path) {
  const passwd& user = server_user();
  if (chown(path.c_str(), user.pw_uid, user.pw_gid) != 0) throw file_error("hand over", path);
}

}  // namespace

std::string Dovecot::configuration() const {
  const std::string user = server_user().pw_name;
  const std::string group = getgrgid(server_user().pw_gid)->gr_name;
  return fmt::format(R"(base_dir = {0}/run
state_dir = {0}/state
log_path = {0}/log
listen = 127.0.0.1
protocols = imap
default_internal_user = {1}
default_internal_group = {2}
default_login_user = {1}
first_valid_uid = 1
first_valid_gid = 0
ssl = {3}
{4}
disable_plaintext_auth = no
auth_mechanisms = plain xoauth2 oauthbearer
auth_failure_delay = 0
mail_location = maildir:{0}/mail
mail_fsync = never
passdb {{
  driver = static
  args = password={5} nodelay=y
}}
userdb {{
  driver = static
  args = home={0}
}}
namespace inbox {{
  inbox = yes
  mailbox Papierkorb {{
    special_use = \Trash
  }}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {6}
  }}
  inet_listener imaps {{
    port = {7}
  }}
}}
)",
                     folder_, user, group, authority_ ? "yes" : "no",
                     authority_ ? fmt::format("ssl_cert = <{}\nssl_key = <{}", authority_->certificate_file(),
                                              authority_->key_file())
                                : "",
                     kPassword, security_ == Security::tls ? 0 : port_,
                     security_ == Security::tls ? port_ : 0);
}

Dovecot::Dovecot(std::string folder, Security security) : folder_(std::move(folder)), security_(security) {
  hand_over(folder_);
  if (security_ != Security::none) {
    authority_.emplace(folder_);
    hand_over(authority_->key_file());
    hand_over(authority_->certificate_file());
  }
  make_mailbox("INBOX");
  port_ = free_port();
  write_dated_file(folder_ + "/dovecot.conf", configuration(), now());
  // An ordinary user's PATH has no sbin.
  server_ = std::make_unique<Process>(Arguments{"/usr/sbin/dovecot", "-F", "-c", folder_ + "/dovecot.conf"},
                                      ProcessOptions{.folder = folder_, .user = "nobody"});
  server_->wait_for_port(port_);
}

std::string Dovecot::make_mailbox(const std::string& mailbox) const {
  std::string path = folder_ + (mailbox == "INBOX" ? "/mail" : "/mail/." + mailbox);
  if (access(path.c_str(), F_OK) == 0) return path;
  for (const char* part : {"", "/cur", "/new", "/tmp"}) {
    mkdir((path + part).c_str(), 0700);
    hand_over(path + part);
  }
  return path;
}

std::string Dovecot::add_to(const std::string& mailbox, std::string_view bytes, Time arrived_at) {
  const std::string box = make_mailbox(mailbox);
  // With its sizes in the name, as Dovecot's own delivery writes it.
  const auto bare_line_ends = std::ranges::count(bytes, '\n') - std::ranges::count(bytes, '\r');
  std::string path = fmt::format("{}/cur/{}.sample,S={},W={}:2,", box, 1'000'000'000 + ++mails_, bytes.size(),
                                 std::ssize(bytes) + bare_line_ends);
  const std::string draft = box + "/tmp/draft";
  write_dated_file(draft, bytes, arrived_at);
  if (rename(draft.c_str(), path.c_str()) != 0) throw file_error("deliver", path);
  return path;
}

void Dovecot::remove(const std::string& handle) {
  DropFolder(folder_).remove(handle);
}

void Dovecot::renumber() {
  for (const char* index :
       {"-uidlist", ".index", ".index.log", ".index.cache", ".list.index", ".list.index.log"}) {
    unlink(fmt::format("{}/mail/dovecot{}", folder_, index).c_str());
  }
}

std::string Dovecot::url() const {
  return fmt::format("{}://127.0.0.1:{}", security_ == Security::tls ? "imaps" : "imap", port_);
}

std::string Dovecot::toml() const {
  return fmt::format("type = \"imap\"\nurl = \"{}\"\nuser = \"rua\"\npassword = \"{}\"\n{}", url(), kPassword,
                     authority_ ? fmt::format("ca_file = \"{}\"\n", ca_file()) : "");
}

std::string Dovecot::log() const {
  return read_file(folder_ + "/log");
}

}  // namespace dmarc::samples
