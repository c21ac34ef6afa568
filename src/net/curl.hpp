#pragma once

// A heavy header: include it from source files only.
#include <curl/curl.h>

#include <array>

#include "core/handle.hpp"
#include "dmarc/error.hpp"
#include "net/transport.hpp"

namespace dmarc::net {

// Header lines, recipients and the like.
class CurlList {
 public:
  void add(const std::string& line);
  [[nodiscard]] curl_slist* get() const { return list_.get(); }

 private:
  Handle<curl_slist, curl_slist_free_all> list_;
};

// One libcurl handle, with the connections that it keeps open. For one thread at a time.
class Curl {
 public:
  explicit Curl(Transport transport);
  Curl(const Curl&) = delete;
  Curl& operator=(const Curl&) = delete;

  // Clears all options, then sets the URL (whose scheme becomes the only one allowed), TLS verification,
  // the deadline and the stop token.
  void aim(const Url& url);
  void set(CURLoption option, auto value) { curl_easy_setopt(handle_.get(), option, value); }
  [[nodiscard]] CURL* get() const { return handle_.get(); }

  // For a result other than CURLE_OK: stopped, config (a certificate), denied (a login) or unavailable.
  [[nodiscard]] Error error(CURLcode code) const;

 private:
  Transport transport_;
  std::string shown_;
  std::array<char, CURL_ERROR_SIZE> detail_{};
  Handle<CURL, curl_easy_cleanup> handle_;
};

}  // namespace dmarc::net
