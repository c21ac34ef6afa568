#include "providers/mailbox/folders.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/encoding.hpp"
#include "core/text.hpp"

namespace dmarc::providers {
namespace {

bool is_within(std::string_view path, std::string_view parent) {
  return path.starts_with(parent) && (path.size() == parent.size() || path[parent.size()] == '/');
}

// From `top` downwards, or from the root where it is empty.
void mark(std::vector<MailFolder>& all, const std::string& top) {
  std::vector<std::string> barred;
  for (const MailFolder& folder : all) {
    if (folder.left_out && !is_within(top, folder.path)) barred.push_back(folder.path);
  }
  for (MailFolder& folder : all) {
    if (!folder.holds_mail || (!top.empty() && !is_within(folder.path, top))) continue;
    if (std::ranges::none_of(barred, [&](const std::string& path) { return is_within(folder.path, path); })) {
      folder.read = true;
    }
  }
}

std::string names_of(const std::vector<MailFolder>& all) {
  std::vector<std::string> names;
  names.reserve(all.size());
  for (const MailFolder& folder : all) names.push_back(folder.path);
  std::ranges::sort(names);
  return shorten(join(names, ", "), 600);
}

}  // namespace

std::vector<MailFolder> choose_folders(std::vector<MailFolder> all, const Settings& settings) {
  std::ranges::sort(all, {}, &MailFolder::id);
  const Settings::List names = settings.list("folders");
  if (names.empty()) mark(all, {});
  for (const std::string& name : names) {
    const std::string wanted = fold_case(name.ends_with('/') ? name.substr(0, name.size() - 1) : name);
    bool found = false;
    for (const MailFolder& folder : all) {
      if (wanted.empty() || (fold_case(folder.path) != wanted && fold_case(folder.alias) != wanted)) continue;
      mark(all, folder.path);
      found = true;
    }
    if (!found) {
      settings.fail("folders", fmt::format("names \"{}\", which the mailbox does not have", name),
                    fmt::format("Choose among: {}.", names_of(all)));
    }
  }
  return all;
}

std::vector<Folder> describe(const std::vector<MailFolder>& folders) {
  std::vector<Folder> described;
  for (const MailFolder& folder : folders) {
    if (folder.holds_mail) described.push_back({folder.path, folder.read});
  }
  std::ranges::sort(described, {}, &Folder::name);
  return described;
}

FolderPositions FolderPositions::from(const ListRequest& request) {
  FolderPositions positions;
  for (const std::string_view field : split(request.token.empty() ? request.cursor : request.token, '&')) {
    const auto halves = split(field, '=');
    const std::string id = percent_decode(halves[0]).value_or("");
    if (halves.size() == 1) {
      positions.current = id;
    } else {
      positions.marks[id] = percent_decode(halves[1]).value_or("");
    }
  }
  return positions;
}

const MailFolder* FolderPositions::folder_among(const std::vector<MailFolder>& folders) {
  const auto next = std::find_if(std::ranges::lower_bound(folders, current, {}, &MailFolder::id),
                                 folders.end(), [](const MailFolder& folder) { return folder.read; });
  if (next == folders.end()) return nullptr;
  current = next->id;
  return &*next;
}

void FolderPositions::close(Page& page, const std::vector<MailFolder>& folders) {
  const bool more = folder_among(folders) != nullptr;
  std::string text = more ? percent_encode(current) : "";
  for (const MailFolder& folder : folders) {
    const auto found = marks.find(folder.id);
    if (folder.read && found != marks.end()) {
      text += fmt::format("&{}={}", percent_encode(folder.id), percent_encode(found->second));
    }
  }
  (more ? page.next_token : page.cursor) = std::move(text);
}

}  // namespace dmarc::providers
