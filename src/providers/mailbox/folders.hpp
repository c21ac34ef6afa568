#pragma once

#include <map>
#include <string>
#include <vector>

#include "providers/provider.hpp"

// What the mailbox providers share: which folders are read, and how far each has been.
namespace dmarc::providers {

struct MailFolder {
  std::string id;         // what the server calls it
  std::string path;       // for people: UTF-8, with a slash between its levels
  std::string alias;      // another spelling that `folders` may use
  bool left_out = false;  // Sent, Drafts, Trash and the like: read only when named
  bool holds_mail = true;
  bool read = false;
};

// Marks those named by `folders`, with their subfolders; without it, all that are not left out. Returns them
// all, sorted by id. Throws a config error for a name that no folder has.
std::vector<MailFolder> choose_folders(std::vector<MailFolder> all, const Settings& settings);

std::vector<Folder> describe(const std::vector<MailFolder>& folders);

// A page token or a cursor of a listing that takes one folder after another.
struct FolderPositions {
  std::string current;                       // the id of the folder to go on with
  std::map<std::string, std::string> marks;  // by folder id

  static FolderPositions from(const ListRequest& request);
  // The first folder to read whose id is `current` or comes after it, which becomes `current`. Or null.
  const MailFolder* folder_among(const std::vector<MailFolder>& folders);
  void finish_folder() { current += ' '; }  // the least id after it
  // Sets the page's next token, or its cursor once no folder is left.
  void close(Page& page, const std::vector<MailFolder>& folders);
};

}  // namespace dmarc::providers
