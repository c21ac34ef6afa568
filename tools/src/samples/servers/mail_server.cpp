#include "samples/servers/mail_server.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "core/gmime.hpp"

namespace dmarc::samples {
namespace {

void take_part(GMimeObject* /*parent*/, GMimeObject* part, gpointer context) {
  if (!GMIME_IS_TEXT_PART(part)) return;
  auto& mail = *static_cast<ReceivedMail*>(context);
  (g_mime_part_is_attachment(GMIME_PART(part)) != 0 ? mail.attachment : mail.text) =
      take_string(g_mime_text_part_get_text(GMIME_TEXT_PART(part)));
}

ReceivedMail read_mail(const std::string& path) {
  start_gmime();
  ReceivedMail mail{read_file(path)};
  const Owned<GMimeStream> stream{g_mime_stream_mem_new_with_buffer(mail.raw.data(), mail.raw.size())};
  const Owned<GMimeParser> parser{g_mime_parser_new_with_stream(stream.get())};
  const Owned<GMimeMessage> message{g_mime_parser_construct_message(parser.get(), nullptr)};
  GMimeHeaderList* headers = g_mime_object_get_header_list(GMIME_OBJECT(message.get()));
  for (int index = 0; index < g_mime_header_list_get_count(headers); ++index) {
    GMimeHeader* header = g_mime_header_list_get_header_at(headers, index);
    mail.headers.emplace(g_mime_header_get_name(header), g_mime_header_get_value(header));
  }
  g_mime_message_foreach(message.get(), take_part, &mail);
  return mail;
}

}  // namespace

std::string ReceivedMail::header(const std::string& name) const {
  return headers.contains(name) ? headers.find(name)->second : "";
}

void MailServer::start(const Arguments& options) {
  Arguments command{"/usr/bin/python3", "-m",       "aiosmtpd",
                    "--nosetuid",       "--listen", fmt::format("127.0.0.1:{}", port_)};
  command.insert(command.end(), options.begin(), options.end());
  command.insert(command.end(), {"--class", "aiosmtpd.handlers.Mailbox", folder_.path("mail")});
  process_.reset();
  process_ = std::make_unique<Process>(command);
  process_->wait_for_port(port_);
}

std::string MailServer::toml(std::string_view scheme) const {
  return fmt::format("[smtp]\nurl = '{}://127.0.0.1:{}'\nfrom = 'Mail Care <dmarc@care.example>'\n", scheme,
                     port_);
}

std::vector<ReceivedMail> MailServer::mails(std::string_view recipient) const {
  std::vector<ReceivedMail> all;
  for (const auto& file : std::filesystem::directory_iterator(folder_.path("mail/new"))) {
    ReceivedMail mail = read_mail(file.path());
    if (recipient.empty() || mail.header("X-RcptTo") == recipient) all.push_back(std::move(mail));
  }
  return all;
}

}  // namespace dmarc::samples
