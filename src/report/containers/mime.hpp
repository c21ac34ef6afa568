#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "report/budget.hpp"

struct _GMimeObject;  // NOLINT(bugprone-reserved-identifier): GMime's name

namespace dmarc::report {

// A view of a parsed mail, or of one attached to it.
class Mail {
 public:
  struct Leaf {
    std::string type;  // such as "application/gzip", lower case
    std::string_view file_name;
    bool covering = false;           // text or a picture that is there to be shown
    std::string bytes;               // with the transfer encoding undone, and no charset applied
    const Mail* attached = nullptr;  // in place of bytes
  };
  using VisitLeaf = std::function<void(const Leaf&)>;

  // Calls `use` with the mail that `text` holds from its first header on. Refuses what is no mail.
  static void parse(std::string_view text, Budget& budget, const std::function<void(const Mail&)>& use);

  [[nodiscard]] MailFacts facts() const;
  [[nodiscard]] std::string subject() const;
  // Of a multipart/report, lower case.
  [[nodiscard]] std::string report_type() const;
  // Known only for a mail given to parse(): a bounce cuts the mail that it quotes on purpose.
  [[nodiscard]] bool cut_short() const;
  // In order, through every branch. Refuses multiparts that are nested too deep.
  void for_each_leaf(const VisitLeaf& visit) const;

 private:
  Mail(_GMimeObject* headers, _GMimeObject* body, std::string_view text)
      : headers_(headers), body_(body), text_(text) {}
  static void walk(_GMimeObject* object, int depth, const VisitLeaf& visit);

  _GMimeObject* headers_;
  _GMimeObject* body_;
  std::string_view text_;
};

// Whatever its padding and line breaks.
std::string decode_base64_body(std::string_view text);

}  // namespace dmarc::report
