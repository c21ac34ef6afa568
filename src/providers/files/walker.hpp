#pragma once

#include <sys/types.h>

#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace dmarc::providers {

struct FoundFile {
  std::size_t root = 0;  // which of the named paths led to it
  std::string path;
  // The path, except for a mail in a Maildir: there it is the same in new/ and cur/, under any flags.
  std::string key;
  bool in_maildir = false;
  bool named = false;  // not found in a folder, so it may be a pipe
  std::string fault;   // why this folder could not be listed
};

// Visits the files under some absolute paths in a fixed order, without opening them.
class Walker {
 public:
  enum class Unfinished { read, skip };  // files named like *.tmp and *.part

  Walker(std::vector<std::string> roots, Unfinished unfinished);

  // The next file will be the one with this key, or the first after it.
  void seek(std::size_t root, std::string key);
  std::optional<FoundFile> next();
  // The files still to come, once no folder is left to open.
  [[nodiscard]] std::optional<std::int64_t> remaining() const;

 private:
  struct Entry {
    std::string key;
    std::string mail;  // for a mail in a Maildir, where it lies now
    bool folder = false;
  };
  struct Level {
    std::string path;            // with its final slash
    std::vector<Entry> entries;  // the next one last
  };

  std::optional<FoundFile> enter(const std::string& folder);
  void add_entries(Level& level, std::vector<std::pair<std::string, unsigned char>> names) const;
  void skip_to_target(Level& level);

  std::vector<std::string> roots_;
  Unfinished unfinished_;
  std::size_t next_root_ = 0;
  std::vector<Level> levels_;
  std::set<std::pair<dev_t, ino_t>> entered_;
  std::string target_;
};

// Where a Maildir's mail lies now that a mail program has moved or flagged it.
std::optional<std::string> find_moved_mail(const std::string& key);

}  // namespace dmarc::providers
