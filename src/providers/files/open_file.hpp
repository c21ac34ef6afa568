#pragma once

#include <optional>
#include <string>

#include "core/files.hpp"
#include "providers/files/walker.hpp"
#include "providers/provider.hpp"

namespace dmarc::providers {

// A file or a pipe, read either whole or mail by mail. Throws file_error().
class OpenFile {
 public:
  OpenFile(const FoundFile& file, std::int64_t most_bytes);

  [[nodiscard]] bool is_pipe() const { return !size_; }
  [[nodiscard]] std::optional<std::int64_t> size() const { return size_; }
  [[nodiscard]] Time modified() const;
  // Changes whenever the file is written.
  [[nodiscard]] std::string stamp() const;

  bool is_mbox();
  Download whole();

  // Nothing at the end; unless `patient`, also when a pipe has fallen silent for a while.
  std::optional<Download> next_mail(bool patient);
  [[nodiscard]] bool finished() const { return ended_ && taken_ == buffer_.size(); }
  [[nodiscard]] std::int64_t offset() const { return offset_; }  // of the next mail
  void seek(std::int64_t offset);

 private:
  void read_more(std::size_t wanted);

  std::string path_;
  std::size_t most_bytes_;
  Descriptor file_;
  std::optional<std::int64_t> size_;
  timespec modified_{};
  std::string buffer_;
  std::size_t taken_ = 0;  // of the buffer
  std::int64_t offset_ = 0;
  std::int64_t dropped_ = 0;  // from the middle of an oversized mail
  bool ended_ = false;
};

}  // namespace dmarc::providers
