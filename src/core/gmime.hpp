#pragma once

// A heavy header: include it from source files only.
#include <gmime/gmime.h>

#include "core/glib.hpp"

namespace dmarc {

template <class T>
using Owned = Handle<T, g_object_unref>;

// Comes before any other call of GMime's, on any thread.
inline void start_gmime() {
  [[maybe_unused]] static const bool kStarted = (g_mime_init(), true);
}

}  // namespace dmarc
