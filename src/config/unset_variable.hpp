#pragma once

#include "dmarc/error.hpp"

namespace dmarc {

// A `${NAME}` that this process cannot fill. The file is not wrong: only what needs that key cannot run.
class UnsetVariable : public Error {
 public:
  using Error::Error;
};

}  // namespace dmarc
