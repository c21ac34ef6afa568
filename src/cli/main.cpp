#include <cstdio>

#include "dmarc/version.hpp"

int main() {
  std::puts(dmarc::release_version().data());
}
