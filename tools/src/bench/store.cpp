#include "bench/groups.hpp"
namespace dmarc::bench {
void bench_store(Bench&) {}
}  // namespace dmarc::bench
