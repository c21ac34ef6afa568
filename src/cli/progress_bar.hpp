#pragma once

#include "dmarc/sync.hpp"

namespace dmarc::cli {

// One line on standard error, drawn over itself. It shows nothing unless that is a terminal.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  void show(const Progress& progress);
  void clear();  // before anything else is written

 private:
  bool terminal_;
  bool shown_ = false;
  int frame_ = 0;
};

}  // namespace dmarc::cli
