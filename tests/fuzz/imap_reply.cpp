#include <algorithm>
#include <cstdlib>

#include "core/text.hpp"
#include "dmarc/error.hpp"
#include "providers/imap/response.hpp"

namespace {

using namespace dmarc::providers::imap;

// All that is read from `bytes` when they arrive `step` at a time.
std::string transcript(std::string_view bytes, std::size_t step) {
  ResponseReader reader(
      [&](std::span<char> buffer) {
        if (bytes.empty()) throw dmarc::Error(dmarc::ErrorKind::unavailable, "the end");
        const std::size_t size = bytes.copy(buffer.data(), std::min(step, buffer.size()));
        bytes.remove_prefix(size);
        return size;
      },
      {.delivery_bytes = 1500});
  std::string read;
  try {
    for (;;) {
      Response response = reader.next();
      read +=
          response.tag + response.kind + response.text + std::to_string(response.code("uidnext").value_or(0));
      if (const Value* body = response.attribute("body[]")) read += body->text;
      if (const Value* date = response.attribute("internaldate")) {
        read += dmarc::format_time(parse_internal_date(date->text).value_or(dmarc::Time{}));
      }
      for (const Value& value : response.values) {
        const std::string name = decode_folder_name(value.text);
        if (dmarc::valid_text(name) != name) std::abort();
      }
    }
  } catch (const dmarc::Error& error) {
    return read + error.what();
  }
}

}  // namespace

// The input as a server's responses, which must read the same however the network cuts them up.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  for (const char* start : {"", "* 1 FETCH (INTERNALDATE \"", "* 1 FETCH (BODY[] {"}) {
    const std::string bytes = start + std::string(reinterpret_cast<const char*>(data), size) + "\r\n";
    if (transcript(bytes, bytes.size()) != transcript(bytes, 3)) std::abort();
  }
  return 0;
}
