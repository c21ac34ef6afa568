#pragma once

#include "core/json.hpp"
#include "support/workspace.hpp"

namespace dmarc::test {

// Imports a report and a correction to it, which opens a conflict.
inline void open_conflict(Workspace& workspace, samples::SampleReport report = {}) {
  workspace.import(report);
  report.rows.front().count += 10;
  workspace.import(report);
}

}  // namespace dmarc::test
