#pragma once

#include <cstdlib>
#include <optional>
#include <string_view>

#include "core/handle.hpp"
#include "report/budget.hpp"

struct zip;

// Gzip and zip. Whatever cannot be unpacked is a Refusal.
namespace dmarc::report {

bool is_gzip(std::string_view bytes);
bool is_zip(std::string_view bytes);
// The name of an archive format that is recognised but not read, such as "7z".
std::optional<std::string_view> unsupported_archive(std::string_view bytes);

// Unpacked bytes, paid for from the budget. No size that an archive states is more than a first guess.
class Unpacked {
 public:
  explicit Unpacked(Budget& budget) : budget_(budget), hold_(budget) {}

  // Appends what `step(into, room)` writes. It returns how much, or nothing to be called anew with more room.
  template <class Step>
  void append(std::size_t guess, const Step& step);
  [[nodiscard]] std::string_view view() const { return {bytes_.get(), size_}; }

 private:
  void make_room(std::size_t room);

  Budget& budget_;
  Hold hold_;
  Handle<char, std::free> bytes_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

void gunzip(std::string_view bytes, Unpacked& into);

class ZipArchive {
 public:
  ZipArchive(std::string_view bytes, Budget& budget);

  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::string_view name(std::size_t member) const;
  void unpack(std::size_t member, Unpacked& into);
  // Of zips that were joined, libzip lists only one. Known once every member is unpacked.
  [[nodiscard]] bool has_unlisted_members() const;

 private:
  static void discard(zip* archive);

  Budget& budget_;
  Hold hold_;
  std::size_t unread_;  // of the archive's own bytes
  std::size_t entry_marks_ = 0;
  std::size_t marks_in_members_ = 0;
  std::size_t unpacked_members_ = 0;
  Handle<zip, discard> archive_;
};

}  // namespace dmarc::report
