#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "dmarc/config.hpp"

namespace dmarc::senders {

// Each is empty where no database has it.
struct Place {
  std::string country;  // ISO 3166: "DE"
  std::string asn;      // digits
  std::string as_name;
  std::string as_domain;

  [[nodiscard]] std::string network() const;  // "AS64496 Example Net"
};

// The user's MaxMind-format files, from [lookup]. One that cannot be opened is a config error.
class Places {
 public:
  explicit Places(const Settings& lookup);
  Places(const Places&) = delete;
  Places& operator=(const Places&) = delete;
  ~Places();

  [[nodiscard]] bool empty() const { return files_.empty(); }
  [[nodiscard]] Place find(std::string_view address) const;

 private:
  class File;
  std::vector<std::unique_ptr<File>> files_;
};

}  // namespace dmarc::senders
