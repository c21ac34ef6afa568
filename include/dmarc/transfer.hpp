#pragma once

#include <cstdint>
#include <string>

#include "dmarc/ledger.hpp"

// Copies of a whole ledger. Each is one snapshot, taken while others go on writing, and is there either
// whole or not at all. Every row is read back and compared before the copy counts as made.
namespace dmarc {

struct CopyOptions {
  bool verify = true;  // refuse to copy a ledger in which `verify` finds damage
};

struct LedgerCopy {
  std::string target;  // without a password
  std::int64_t tables = 0;
  std::int64_t rows = 0;
  bool behind = false;  // the ledger has been written to since the snapshot
};

// `target` is a file's path or a postgresql:// URL. One that has tables is refused.
LedgerCopy migrate_ledger(Ledger& ledger, const std::string& target, const CopyOptions& options = {});

enum class IfExists { refuse, replace };

// Writes one SQLite file, whichever engine the ledger is in. Only its owner can read it.
LedgerCopy back_up(Ledger& ledger, const std::string& path, IfExists if_exists = IfExists::refuse,
                   const CopyOptions& options = {});

}  // namespace dmarc
