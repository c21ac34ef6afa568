#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "core/json_fwd.hpp"
#include "samples/servers/http_server.hpp"
#include "samples/servers/source.hpp"

namespace dmarc::samples {

// What the sample HTTP services share: items under rising numbers with gaps, which may change while it
// serves. A subclass ends with a member `HttpServer server{handler()}`, so that serving stops before the rest
// is gone.
class Service : public Source {
 public:
  std::string add(std::string_view bytes, Time arrived_at) override;  // returns the number
  void remove(const std::string& handle) override;
  // Other bytes under the same id and arrival time.
  void change(const std::string& handle, std::string_view bytes);
  // Page tokens and cursors given out so far are no longer known.
  void expire_tokens();

 protected:
  struct Stored {
    std::string bytes;
    Time arrived_at;
    int version = 1;
    std::string place;  // a folder, a label or a key, where the service has them
  };
  // An item came to `place`, or left it.
  struct Change {
    std::int64_t item = 0;
    std::string place;
    bool left = false;
  };

  std::string add_to(const std::string& place, std::string_view bytes, Time arrived_at);
  void move_to(const std::string& place, const std::string& handle);
  HttpServer::Handler handler();
  [[nodiscard]] const Stored* find(std::string_view handle) const;

  // An opaque token that needs encoding in a URL, and what it stands for unless it has expired.
  [[nodiscard]] std::string token_for(const std::string& state) const;
  [[nodiscard]] std::optional<std::string> state_of(const std::string& token) const;

  mutable std::mutex mutex_;  // held during answer()
  std::map<std::int64_t, Stored> items_;
  std::vector<Change> changes_;

 private:
  virtual HttpReply answer(const HttpRequest& request) = 0;

  std::int64_t last_number_ = 1000;
  int generation_ = 0;
};

HttpReply json_reply(const Json& body, int status = 200);

}  // namespace dmarc::samples
