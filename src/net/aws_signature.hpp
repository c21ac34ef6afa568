#pragma once

#include <string>

#include "dmarc/time.hpp"
#include "net/url.hpp"

namespace dmarc::net {

struct AwsKey {
  std::string id;
  std::string secret;
  std::string session_token;  // of a temporary key
};

// The headers that sign a GET of S3 with Signature Version 4. libcurl can do so too, but by other rules in
// each version. The URL's path and values must be encoded as percent_encode() does.
Fields sign_s3_get(const Url& url, const AwsKey& key, const std::string& region, Time time);

}  // namespace dmarc::net
