#include "web/http/stream.hpp"

#include <fmt/core.h>

#include "core/log.hpp"
#include "dmarc/error.hpp"

namespace dmarc::web {

Stream::Stream(Producer producer)
    : thread_(
          [this, producer = std::move(producer)](const std::stop_token& stop) { produce(producer, stop); }) {}

void Stream::produce(const Producer& producer, const std::stop_token& stop) {
  Phase end = Phase::finished;
  try {
    producer([&](std::string_view piece) {
      std::unique_lock lock(mutex_);
      if (!changed_.wait(lock, stop, [&] { return taken_ == piece_.size(); })) {
        throw Error(ErrorKind::stopped, "the client has gone");
      }
      piece_ = piece;
      taken_ = 0;
      changed_.notify_all();
    });
  } catch (const std::exception& error) {
    if (!stop.stop_requested()) log::error(fmt::format("a download broke off: {}", error.what()));
    end = Phase::failed;
  }
  const std::scoped_lock lock(mutex_);
  phase_ = end;
  changed_.notify_all();
}

std::optional<std::size_t> Stream::read(std::span<char> into) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return taken_ < piece_.size() || phase_ != Phase::running; });
  if (phase_ == Phase::failed) return std::nullopt;
  const std::size_t size = piece_.copy(into.data(), into.size(), taken_);
  taken_ += size;
  changed_.notify_all();
  return size;
}

}  // namespace dmarc::web
