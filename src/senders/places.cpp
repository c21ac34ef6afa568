#include "senders/places.hpp"

#include <fmt/core.h>
#include <maxminddb.h>

#include <array>

#include "core/address.hpp"
#include "core/handle.hpp"
#include "core/text.hpp"

namespace dmarc::senders {
namespace {

using FieldPath = std::array<const char*, 3>;

// Takes the first of the paths that holds a text or a number, unless `value` is already known.
void fill(std::string& value, MMDB_entry_s& entry, std::initializer_list<FieldPath> paths) {
  for (const FieldPath& path : paths) {
    MMDB_entry_data_s data{};
    if (!value.empty()) return;
    if (MMDB_aget_value(&entry, &data, path.data()) != MMDB_SUCCESS || !data.has_data) continue;
    if (data.type == MMDB_DATA_TYPE_UTF8_STRING) value = valid_text({data.utf8_string, data.data_size});
    if (data.type == MMDB_DATA_TYPE_UINT32) value = std::to_string(data.uint32);
  }
}

}  // namespace

class Places::File {
 public:
  File(const Settings& lookup, std::string_view key) {
    const std::string path = lookup.path(key);
    if (const int status = MMDB_open(path.c_str(), MMDB_MODE_MMAP, &storage_); status != MMDB_SUCCESS) {
      lookup.fail(key, fmt::format("names {}, which cannot be used: {}", path, MMDB_strerror(status)),
                  "Name a readable .mmdb file, or remove the line.");
    }
    open_.reset(&storage_);
  }

  void complete(Place& place, const std::string& address) const {
    int address_error = 0;
    int lookup_error = 0;
    auto found = MMDB_lookup_string(open_.get(), address.c_str(), &address_error, &lookup_error);
    if (!found.found_entry) return;
    // MaxMind's and DB-IP's fields, then IPinfo's.
    fill(place.country, found.entry, {{"country", "iso_code"}, {"country_code"}, {"country"}});
    fill(place.asn, found.entry, {{"autonomous_system_number"}, {"asn"}});
    fill(place.as_name, found.entry, {{"autonomous_system_organization"}, {"as_name"}});
    fill(place.as_domain, found.entry, {{"as_domain"}});
    if (place.asn.starts_with("AS")) place.asn.erase(0, 2);
  }

 private:
  MMDB_s storage_{};
  Handle<MMDB_s, MMDB_close> open_;
};

std::string Place::network() const {
  return asn.empty() ? "" : std::string(trim(fmt::format("AS{} {}", asn, as_name)));
}

Places::Places(const Settings& lookup) {
  for (const char* key : {"network_database", "country_database"}) {
    if (lookup.has(key)) files_.push_back(std::make_unique<File>(lookup, key));
  }
}

Places::~Places() = default;

Place Places::find(std::string_view address) const {
  Place place;
  if (files_.empty() || !Address::parse(address)) return place;
  for (const auto& file : files_) file->complete(place, std::string(address));
  return place;
}

}  // namespace dmarc::senders
