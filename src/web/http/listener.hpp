#pragma once

#include <string>

#include "core/files.hpp"
#include "web/http/options.hpp"

namespace dmarc::web {

// A listening socket. We open it ourselves to learn its port, and why it cannot be opened.
class Listener {
 public:
  explicit Listener(const ServerOptions& options);

  [[nodiscard]] int duplicate() const;  // for the caller to close
  [[nodiscard]] const std::string& url() const { return url_; }

 private:
  Descriptor socket_;
  std::string url_;
};

}  // namespace dmarc::web
