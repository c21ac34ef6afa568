#include "providers/harness.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "dmarc/names.hpp"

namespace dmarc::test {
namespace {

using namespace providers;

std::string spell(const Download& download) {
  if (const auto* bytes = std::get_if<std::string>(&download.body)) return *bytes;
  if (const auto* failed = std::get_if<Failed>(&download.body)) return "(failed) " + failed->cause;
  if (const auto* oversized = std::get_if<Oversized>(&download.body))
    return fmt::format("(oversized {})", oversized->size);
  return "(gone)";
}

Harvest gather(const std::function<Provider&()>& provider, ListRequest request) {
  Harvest all;
  do {
    Page page = provider().list(request);
    all.items.insert(all.items.end(), page.items.begin(), page.items.end());
    all.removed.insert(all.removed.end(), page.removed.begin(), page.removed.end());
    all.cursor = page.cursor;
    request.token = page.next_token;
    if (!request.token.empty()) all.tokens.push_back(request.token);
    if (all.tokens.size() > 1000) throw std::runtime_error("the listing does not end");
  } while (!request.token.empty());
  all.bodies = download(provider(), all.items);
  return all;
}

}  // namespace

std::unique_ptr<Provider> open_provider(const std::string& toml, const Limits& limits,
                                        const std::stop_token& stop) {
  const TempDir folder;
  const Config config = load_config(folder.write("dmarc-collector.toml", "[providers.p]\n" + toml));
  return providers::open(config.providers.at("p"), limits, stop);
}

Strings Harvest::ids() const {
  Strings all;
  for (const Item& item : items) all.push_back(item.id);
  return all;
}

Strings download(Provider& provider, const std::vector<Item>& items) {
  Strings bodies;
  std::vector<Item> wanted;
  for (const Item& item : items) {
    if (item.included) {
      bodies.push_back(spell(*item.included));
    } else {
      wanted.push_back(item);
    }
  }
  provider.fetch(wanted, [&](std::size_t, const Download& fetched) { bodies.push_back(spell(fetched)); });
  std::ranges::sort(bodies);
  return bodies;
}

Harvest harvest(Provider& provider, ListRequest request) {
  return gather([&]() -> Provider& { return provider; }, std::move(request));
}

Harvest harvest(const std::string& toml, ListRequest request) {
  std::unique_ptr<Provider> provider;
  return gather([&]() -> Provider& { return *(provider = open_provider(toml)); }, std::move(request));
}

Error error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  throw std::runtime_error("no error was thrown");
}

Error listing_error(const std::string& toml, const ListRequest& request) {
  return error_of([&] { harvest(*open_provider(toml), request); });
}

std::string told(const Error& error) {
  return fmt::format("{}: {} {}", name_of(error.kind()), error.what(), error.remedy());
}

}  // namespace dmarc::test
