#pragma once

#include <atomic>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/clock.hpp"
#include "dmarc/count.hpp"
#include "dmarc/sha256.hpp"
#include "providers/provider.hpp"
#include "support/trials.hpp"

// Reporters and providers that misbehave in every way the design allows for, all drawn from one seed.
namespace dmarc::test {

// The process's clock while it lives. A wait takes no time.
class SimulatedClock : public Clock {
 public:
  SimulatedClock() { use_clock(this); }
  SimulatedClock(const SimulatedClock&) = delete;
  SimulatedClock& operator=(const SimulatedClock&) = delete;
  ~SimulatedClock() override { use_clock(nullptr); }

  Time now() override { return from_epoch(seconds_); }
  void sleep(std::chrono::milliseconds length, std::stop_token /*stop*/) override {
    seconds_ += std::chrono::ceil<Duration>(length).count();
  }
  void set(Time time) { seconds_ = to_epoch(time); }

 private:
  std::atomic<std::int64_t> seconds_ = 0;
};

// What a document says. The layout changes its bytes and nothing else.
struct Document {
  int report = 0;  // stands for the reporter, the report ID and the domain
  int day = 0;
  Count messages = 0;
  bool one_line = false;

  [[nodiscard]] std::string tenant() const { return report % 2 == 0 ? "acme" : "globex"; }
  [[nodiscard]] std::string xml() const;
  [[nodiscard]] bool says_the_same(const Document& other) const {
    return report == other.report && day == other.day && messages == other.messages;
  }
};

struct Entry {
  std::string id;
  std::int64_t rank = 0;  // its place in a listing, which need not follow its arrival
  Time arrived_at;
  Time visible_at;
  Time deleted_at = Time::max();
  int revision = 1;
  Sha256 fingerprint;
  std::string bytes;
};

struct Shelf {
  providers::Checkpoint checkpoint{};
  bool inline_payloads = false;
  std::int64_t page_size = 1;
  std::vector<Entry> entries;  // by rank
  int token_generation = 0;
  std::set<Sha256> served;
};

// `trouble` is the chance in 100 that a request goes wrong.
std::unique_ptr<providers::Provider> open_shelf(Shelf& shelf, SimulatedClock& clock, std::uint64_t seed,
                                                int trouble);

class World {
 public:
  static constexpr Duration kOverlap = std::chrono::hours{24};

  explicit World(Dice& dice);

  // Draws what reporters send between the two times, and what providers correct and delete.
  void live(Time from, Time to);

  std::map<std::string, Shelf> shelves;
  std::map<Sha256, Document> documents;

 private:
  Document draw_document();
  void fill(Entry& entry, const Document& document);

  Dice& dice_;
  std::vector<Document> sent_;
};

}  // namespace dmarc::test
