#pragma once

#include <map>
#include <string>
#include <string_view>

namespace dmarc::sql {

// A postgresql:// URL. One that cannot be read is a config error, which repeats no part of it.
class ServerUrl {
 public:
  explicit ServerUrl(std::string_view url);

  // For messages: without the password.
  [[nodiscard]] const std::string& name() const { return name_; }
  // libpq's keywords: what the URL says, and our defaults for the rest.
  [[nodiscard]] const std::map<std::string, std::string>& settings() const { return settings_; }

 private:
  [[nodiscard]] std::string given(const std::string& keyword, const char* variable = nullptr) const;
  void verify_remote_servers();

  std::map<std::string, std::string> settings_;
  std::string name_;
};

}  // namespace dmarc::sql
