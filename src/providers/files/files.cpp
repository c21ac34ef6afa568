// The `folder` provider and what `import` reads. Only a file's first bytes tell whether it is an mbox, whose
// mails are items of their own, so listing opens each file. An import takes its bytes there and then.
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "core/encoding.hpp"
#include "core/glib.hpp"
#include "core/text.hpp"
#include "providers/downloads.hpp"
#include "providers/files/open_file.hpp"
#include "providers/keys.hpp"
#include "providers/types.hpp"

namespace dmarc::providers {
namespace {

constexpr std::size_t kPageItems = 1000;
constexpr std::size_t kPageBytes = std::size_t{4} << 20;

enum class Purpose { import, watch };

std::string item_id(const std::string& key) {
  if (key == "-") return "standard input";
  return g_utf8_validate(key.c_str(), -1, nullptr) != 0 ? key : "file:" + percent_encode(key);
}

Download failure(const Error& error) {
  if (error.kind() == ErrorKind::not_found) return {Gone{}};
  return {Failed{error.what()}};
}

class Files final : public ItemByItem {
 public:
  Files(const std::vector<std::string>& roots, Purpose purpose, std::size_t page_items, const Limits& limits,
        std::string listing)
      : source_(purpose == Purpose::import ? "files" : item_id(roots.front())),
        purpose_(purpose),
        page_items_(page_items),
        most_bytes_(limits.delivery_bytes),
        listing_(std::move(listing)),
        walker_(roots, purpose == Purpose::import ? Walker::Unfinished::read : Walker::Unfinished::skip) {}

  [[nodiscard]] Traits traits() const override {
    return {.source = source_, .max_connections = 16, .fetch_batch = 32};
  }

  Page list(const ListRequest& request) override {
    if (request.token.empty() || request.token != std::exchange(token_, {})) seek(request.token);
    Page page;
    page_bytes_ = 0;
    while (file_ && page.items.size() < page_items_ && page_bytes_ < kPageBytes) {
      try {
        if (!mbox_) {
          add_file(page);
        } else if (!add_mail(page)) {
          break;
        }
      } catch (const Error& error) {
        mbox_.reset();
        // A folder that has vanished is not an empty one.
        if (file_->named && purpose_ == Purpose::watch) throw;
        if (error.kind() != ErrorKind::not_found || file_->named) {
          page.items.push_back(listed());
          page.items.back().included = Download{Failed{error.what()}};
        }
      }
      if (!mbox_) file_ = walker_.next();
    }
    if (!file_) return page;
    if (const auto files = walker_.remaining(); files && !mbox_) page.remaining = *files + 1;
    token_ = page.next_token =
        fmt::format("{} {} {} {} {} {}", listing_, file_->root, percent_encode(file_->key),
                    mbox_ ? mbox_->offset() : 0, mails_, mbox_ ? mbox_->stamp() : "-");
    return page;
  }

 private:
  void seek(const std::string& token) {
    const auto fields = split(token.empty() ? "- 0  0 0 -" : std::string_view(token), ' ');
    if (fields.size() != 6 || (!token.empty() && fields[0] != listing_)) {
      throw Error(ErrorKind::cursor_expired, "the stopped listing was of other files");
    }
    const std::string key = percent_decode(fields[2]).value_or("");
    mbox_.reset();
    walker_.seek(static_cast<std::size_t>(parse_integer(fields[1]).value_or(0)), key);
    file_ = walker_.next();
    const std::int64_t offset = parse_integer(fields[3]).value_or(0);
    if (!file_ || file_->key != key || offset == 0) return;
    OpenFile mbox(*file_, most_bytes_);
    if (mbox.is_pipe() || mbox.stamp() != fields[5]) return;  // written since: read it from its start
    mbox.seek(offset);
    mbox_ = std::move(mbox);
    mails_ = parse_integer(fields[4]).value_or(0);
  }

  [[nodiscard]] Item listed() const {
    Item item{.id = item_id(file_->key)};
    if (item.id != file_->path) item.locator = percent_encode(file_->path);
    return item;
  }

  void add_file(Page& page) {
    if (!file_->fault.empty()) throw Error(ErrorKind::storage, file_->fault);
    OpenFile opened(*file_, most_bytes_);
    if (!file_->in_maildir && opened.is_mbox()) {
      mbox_ = std::move(opened);
      mails_ = 0;
    } else if (purpose_ == Purpose::import) {
      include(page, listed(), opened.whole(), opened.is_pipe());
    } else {
      Item& item = page.items.emplace_back(listed());
      item.arrived_at = opened.modified();
      item.size = opened.size();
      item.version = opened.stamp();
    }
  }

  // False if a pipe has nothing for now, so that what came so far is stored.
  bool add_mail(Page& page) {
    if (auto mail = mbox_->next_mail(page.items.empty())) {
      include(page, {.id = fmt::format("{}#{}", item_id(file_->key), ++mails_)}, std::move(*mail),
              mbox_->is_pipe());
    } else if (!mbox_->finished()) {
      return false;
    }
    if (mbox_->finished()) mbox_.reset();
    return true;
  }

  void include(Page& page, Item item, Download download, bool from_pipe) {
    if (const auto* bytes = std::get_if<std::string>(&download.body)) {
      page_bytes_ += bytes->size();
      // What comes down the same pipe next time is another item, not a change to this one.
      if (from_pipe || file_->path == "-") item.id += fmt::format(" ({})", short_hash(*bytes));
    }
    item.arrived_at = download.arrived_at;
    item.included = std::move(download);
    page.items.push_back(std::move(item));
  }

  Download download(const Item& item) override {
    const std::string key =
        item.id.starts_with("file:") ? percent_decode(item.id.substr(5)).value_or("") : item.id;
    const std::string path = item.locator.empty() ? key : percent_decode(item.locator).value_or("");
    try {
      OpenFile opened({.path = path, .key = key, .in_maildir = path != key}, most_bytes_);
      // A folder or an mbox that could not be opened before: the listing names what it holds.
      if (opened.is_pipe() || (path == key && opened.is_mbox())) return {Gone{}};
      return opened.whole();
    } catch (const Error& error) {
      return failure(error);
    }
  }

  std::string source_;
  Purpose purpose_;
  std::size_t page_items_;
  std::int64_t most_bytes_;
  std::string listing_;  // marks the tokens that this set of paths can go on from
  Walker walker_;

  std::string token_;  // stands for the state below
  std::optional<FoundFile> file_;
  std::optional<OpenFile> mbox_;
  std::int64_t mails_ = 0;  // taken from it
  std::size_t page_bytes_ = 0;
};

}  // namespace

void validate_folder(const Settings& settings) {
  settings.allow_only({"path", "page_size"});
  require(settings, {"path"});
  page_size(settings, kPageItems);
}

std::unique_ptr<Provider> open_folder(const Context& context) {
  const Settings& settings = context.config.settings;
  const std::string path = take_string(g_canonicalize_filename(settings.path("path").c_str(), nullptr));
  if (access(path.c_str(), R_OK) != 0) {
    settings.fail("path", fmt::format("is of no use: {}", file_error("read", path).what()),
                  "Create or mount the folder, or correct the path.");
  }
  return std::make_unique<Files>(std::vector{path}, Purpose::watch, page_size(settings, kPageItems),
                                 context.limits, "folder");
}

std::unique_ptr<Provider> open_paths(const std::vector<std::string>& paths, const Limits& limits) {
  std::vector<std::string> roots;
  std::set<std::string> seen;
  bool has_pipe = false;
  std::size_t missing = 0;
  for (const std::string& path : paths) {
    struct stat facts{};
    // Among others, a missing path is an item that fails, so that the rest are still read.
    if (path != "-" && stat(path.c_str(), &facts) != 0 && ++missing == paths.size())
      throw file_error("read", path);
    has_pipe = has_pipe || (!S_ISREG(facts.st_mode) && !S_ISDIR(facts.st_mode));
    // After a link, only the system knows where ".." leads.
    const Handle<char, free> real{path.find("..") == std::string::npos ? nullptr
                                                                       : realpath(path.c_str(), nullptr)};
    std::string root =
        path == "-" ? path : take_string(g_canonicalize_filename(real ? real.get() : path.c_str(), nullptr));
    if (seen.insert(root).second) roots.push_back(std::move(root));
  }
  // No other process can go on in the middle of a pipe.
  std::string listing = has_pipe ? take_string(g_uuid_string_random()) : short_hash(join(roots, "\n"));
  return std::make_unique<Files>(roots, Purpose::import, kPageItems, limits, std::move(listing));
}

}  // namespace dmarc::providers
