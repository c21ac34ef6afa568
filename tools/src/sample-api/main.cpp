// The demo's report API, on loopback. It writes the lines of a [providers] table that reads it to TOML_FILE.
// Each line of standard input names a folder, whose files it then offers; it answers with their number.
//
//   dmarc-sample-api TOML_FILE

#include <filesystem>
#include <iostream>
#include <set>

#include "core/files.hpp"
#include "samples/servers/report_api.hpp"

namespace {

void serve(const std::string& toml_file) {
  dmarc::samples::ReportApi api({.page_size = 20});
  dmarc::write_file(toml_file, api.toml());
  // In the recent past, a minute apart, so that a later file has arrived later.
  dmarc::Time arrival = dmarc::now() - std::chrono::days{1};
  for (std::string folder; std::getline(std::cin, folder);) {
    std::set<std::string> files;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) files.insert(entry.path());
    for (const std::string& file : files) api.add(dmarc::read_file(file), arrival += std::chrono::minutes{1});
    std::cout << files.size() << '\n' << std::flush;
  }
}

}  // namespace

int main(int count, char** arguments) {
  try {
    if (count != 2) throw std::invalid_argument("usage: dmarc-sample-api TOML_FILE");
    serve(arguments[1]);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
