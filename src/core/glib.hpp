#pragma once

#include <glib.h>

#include <string>

#include "core/handle.hpp"

namespace dmarc {

// Copies and frees a string that GLib allocated. Null gives an empty one.
inline std::string take_string(gchar* text) {
  const Handle<gchar, g_free> owned{text};
  return owned ? std::string(owned.get()) : std::string();
}

}  // namespace dmarc
