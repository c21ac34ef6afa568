#include "reading.hpp"

// The input as a document, and as the records of a sound one, which takes it further into the parser.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(reinterpret_cast<const char*>(data), size);
  dmarc::fuzz::check_reading(text);
  dmarc::fuzz::check_reading(
      "<feedback><report_metadata><date_range><begin>1</begin><end>2</end></date_range></report_metadata>"
      "<policy_published><domain>acme.example</domain></policy_published>" +
      text + "</feedback>");
  return 0;
}
