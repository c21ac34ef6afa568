#include "dmarc/config.hpp"

#include <catch2/catch.hpp>
#include <cstdlib>

#include "dmarc/error.hpp"
#include "support/workspace.hpp"

namespace dmarc::test {
namespace {

using namespace std::chrono_literals;
using Catch::Contains;

constexpr const char* kFolder = "[providers.drop]\ntype = \"folder\"\npath = \"in\"\n";

std::string refusal(const TempDir& folder, const std::string& text) {
  try {
    load_config(folder.write("main.toml", text));
  } catch (const Error& error) {
    CHECK(error.kind() == ErrorKind::config);
    CHECK_FALSE(error.remedy().empty());
    return error.what();
  }
  return "accepted";
}

}  // namespace

TEST_CASE("every key is read, with paths from the file that has them") {
  const TempDir folder;
  folder.write("odd [name]/tenants.d/acme.toml", R"(
[tenants.acme]
display_name = "Acme Ltd"
domains = ["ACME.example.", "bücher.example"]
contacts = "it@acme.example"
[providers.drop]
type = "folder"
path = "in"
tenant = "acme"
interval = "1h 30m"
concurrency = 2
since = 2025-01-02
)");
  const Config config = load_config(folder.write("odd [name]/main.toml", R"(
database = "store/dmarc.db"
settle = "3d"
include = ["tenants.d/*.toml", "none.d/*.toml"]
[limits]
delivery_bytes = "2 MiB"
memory_bytes = 1000000
xml_depth = 10
[operator]
name = "Mail Care"
[senders."Our ESP"]
networks = ["192.0.2.0/24"]
)"));
  CHECK(config.database == folder.path("odd [name]/store/dmarc.db"));
  CHECK(config.settle == 72h);
  CHECK(config.limits.delivery_bytes == 2 * kMiB);
  CHECK(config.limits.memory_bytes == 1'000'000);
  CHECK(config.limits.xml_depth == 10);
  CHECK(config.operator_.name == "Mail Care");
  CHECK(config.senders.at(0).name == "Our ESP");
  const TenantConfig& acme = config.tenants.at("acme");
  CHECK(acme.display_name == "Acme Ltd");
  CHECK(acme.domains == std::vector<std::string>{"acme.example", "xn--bcher-kva.example"});
  CHECK(acme.contacts == std::vector<std::string>{"it@acme.example"});
  const ProviderConfig& drop = config.providers.at("drop");
  CHECK(drop.interval == 90min);
  CHECK(drop.overlap == 48h);
  CHECK(drop.concurrency == 2);
  CHECK(drop.since == parse_time("2025-01-02"));
  CHECK(drop.settings.path("path") == folder.path("odd [name]/tenants.d/in"));
}

TEST_CASE("a byte order mark and CRLF change nothing") {
  const TempDir folder;
  const Config config = load_config(
      folder.write("main.toml", "\xEF\xBB\xBF[tenants.acme]\r\ndomains = [\"acme.example\"]\r\n"));
  CHECK(config.tenants.at("acme").domains == std::vector<std::string>{"acme.example"});
  CHECK(config.database == folder.path("dmarc.db"));
}

TEST_CASE("a mistake is refused with its file and line") {
  const TempDir folder;
  folder.write("more.toml", "\n[tenants.acme]\n");
  const std::string drop = kFolder;
  const std::vector<std::array<std::string, 3>> cases{
      {"\ndatabse = \"x\"", "main.toml:2", "databse"},
      {"\n[tenant.acme]", "main.toml:2", "tenant"},
      {"[tenants.acme]\ndomain = \"a.example\"", "main.toml:2", "unknown key"},
      {"[tenants.acme]\ndomains = [\"a.example, b.example\"]", "main.toml:2", "not a domain"},
      {"[tenants.a]\ndomains = \"x.example\"\n[tenants.b]\ndomains = \"X.example\"", "main.toml:4",
       "[tenants.a]"},
      {"include = \"more.toml\"\n[tenants.acme]", "more.toml:2", "main.toml:2"},
      {"include = \"absent.toml\"", "main.toml:1", "absent.toml"},
      {"[tenants.\"../x\"]", "main.toml:1", "name"},
      {"[[providers]]\ntype = \"folder\"", "main.toml:1", "not a table"},
      {drop + "tenant = \"nobody\"", "main.toml:4", "nobody"},
      {drop + "colour = \"red\"", "main.toml:4", "colour"},
      {drop + "interval = 4", "main.toml:4", "interval"},
      {drop + "concurrency = 0", "main.toml:4", "out of range"},
      {drop + "since = \"01/02/2025\"", "main.toml:4", "not a date"},
      {"[providers.x]\ntype = \"pop3\"", "main.toml:1", "pop3"},
      {"[limits]\ndelivery_bytes = \"much\"", "main.toml:2", "not a size"},
      {"[senders.esp]\nnetworks = [\"192.0.2.0/99\"]", "main.toml:2", "not a network"},
      {"\n\ndatabase = dmarc.db", "main.toml:3", ""}};
  for (const auto& [text, place, cause] : cases) {
    CAPTURE(text);
    CHECK_THAT(refusal(folder, text), Contains(place) && Contains(cause));
  }
}

TEST_CASE("the database may come from the environment; a provider's variable is not needed yet") {
  const TempDir folder;
  const std::string text =
      "database = \"postgresql://u:${CONFIG_TEST_PASSWORD}@db.example/d\"\n"
      "[providers.drop]\ntype = \"folder\"\npath = \"${NOT_SET_ANYWHERE}\"\n";
  CHECK_THAT(refusal(folder, text), Contains("CONFIG_TEST_PASSWORD"));
  setenv("CONFIG_TEST_PASSWORD", "open-sesame", 1);
  CHECK(load_config(folder.path("main.toml")).database == "postgresql://u:open-sesame@db.example/d");
  unsetenv("CONFIG_TEST_PASSWORD");
}

TEST_CASE("a wrong or missing configuration exits with 2") {
  const Workspace workspace("colour = \"red\"\n");
  const Finished finished = workspace.run({"sync"});
  CHECK(finished.status == 2);
  CHECK_THAT(finished.err, Contains("dmarc-collector.toml:2"));
  CHECK(workspace.run({"--config", "absent.toml", "status"}).status == 2);
}

}  // namespace dmarc::test
