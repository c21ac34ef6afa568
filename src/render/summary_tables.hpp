#pragma once

#include "render/summary_view.hpp"

namespace dmarc::render {

std::vector<Section> tables_of(const Json& document);  // only those with rows
Section days_table(const Json& document);

}  // namespace dmarc::render
