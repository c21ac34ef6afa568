#include "reading.hpp"

// The input as a delivery, as the body of a mail, and as an mbox to be split.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::string_view bytes(reinterpret_cast<const char*>(data), size);
  dmarc::fuzz::check_reading(bytes);
  dmarc::fuzz::check_reading("From: a@receiver.example\nContent-Type: multipart/mixed; boundary=b\n\n--b\n" +
                             std::string(bytes) + "\n--b--\n");
  while (const auto mail = dmarc::report::take_mail(bytes, false)) dmarc::fuzz::require(!mail->empty());
  dmarc::fuzz::require(size == bytes.size() || bytes.empty());
  return 0;
}
