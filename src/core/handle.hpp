#pragma once

#include <memory>

namespace dmarc {

template <auto Release>
struct Releaser {
  template <class T>
  void operator()(T* pointer) const {
    Release(pointer);
  }
};

// Owns a C library's object: Handle<sqlite3, sqlite3_close>.
template <class T, auto Release>
using Handle = std::unique_ptr<T, Releaser<Release>>;

}  // namespace dmarc
