#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "dmarc/error.hpp"

namespace dmarc {

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

// The error for a failed system call, from errno: file_error("read", path).
Error file_error(std::string_view verb, std::string_view path);

std::string read_file(const std::string& path);

// Replaces the file in one step, so that nobody finds half of it. Only its owner can read a new one.
void write_file(const std::string& path, std::string_view bytes);

}  // namespace dmarc
