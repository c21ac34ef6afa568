#pragma once

#include <string>

#include "dmarc/summaries.hpp"

// A summary as its customer gets it. Only what was frozen is used, so a revision always gives the same bytes.
namespace dmarc::render {

std::string summary_html(const Summary& summary);  // one file: no script, no outside request
std::string summary_csv(const Summary& summary);
std::string summary_text(const Summary& summary);

// Safe as a file's name, and different for each summary: "acme_2026-11_r2", "acme_2026-11_live".
std::string summary_file_stem(const Summary& summary);

}  // namespace dmarc::render
