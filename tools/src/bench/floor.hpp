#pragma once

#include <cstdint>
#include <string>

namespace dmarc::bench {

// The yardstick: the plainest one-thread loop that reads each gzip file of a folder, inflates, hashes and
// parses it, and inserts the original and its records into a new SQLite file. It checks nothing, routes
// nothing and has no index. Returns how many records it stored.
std::int64_t run_floor(const std::string& folder, const std::string& database);

}  // namespace dmarc::bench
