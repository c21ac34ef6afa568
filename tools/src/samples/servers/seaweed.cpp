#include "samples/servers/seaweed.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <set>

#include "core/glib.hpp"
#include "net/curl.hpp"

namespace dmarc::samples {
namespace {

std::size_t ignore_body(char*, std::size_t, std::size_t size, void*) {
  return size;
}

// The product's client cannot write, so this goes to libcurl itself. Returns the status, or 0.
long ask(const char* method, int port, const std::string& path, std::string_view body = "") {
  net::Curl curl({});
  curl.aim({.scheme = "http", .host = "127.0.0.1", .port = std::to_string(port), .path = path});
  net::CurlList headers;
  headers.add("Content-Type: application/octet-stream");
  curl.set(CURLOPT_HTTPHEADER, headers.get());
  curl.set(CURLOPT_CUSTOMREQUEST, method);
  curl.set(CURLOPT_POSTFIELDSIZE, static_cast<long>(body.size()));
  curl.set(CURLOPT_POSTFIELDS, body.data());
  curl.set(CURLOPT_WRITEFUNCTION, ignore_body);
  long status = 0;
  if (curl_easy_perform(curl.get()) == CURLE_OK)
    curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &status);
  return status;
}

}  // namespace

std::string Seaweed::program() {
  const char* named = std::getenv("DMARC_WEED");
  return named != nullptr && *named != '\0' ? named : take_string(g_find_program_in_path("weed"));
}

Seaweed::Seaweed(const std::string& folder) {
  write_file(folder + "/s3.json",
             fmt::format(R"({{"identities": [{{"name": "collector", "actions": ["Read", "List"],
    "credentials": [{{"accessKey": "SAMPLEKEYID", "secretKey": "{}"}}]}}]}})",
                         kSecret));
  Arguments command{program(),
                    "server",
                    "-dir=.",
                    "-ip=127.0.0.1",
                    "-ip.bind=127.0.0.1",
                    "-s3.ip.bind=127.0.0.1",
                    "-master.telemetry=false",
                    "-master.peers=none",
                    "-master.volumeSizeLimitMB=16",
                    "-volume.max=20",
                    "-volume.minFreeSpace=0",
                    "-filer",
                    "-filer.localSocket=" + folder + "/filer.sock",
                    "-s3",
                    "-s3.config=s3.json",
                    "-s3.port.iceberg=0",
                    "-s3.localSocket=" + folder + "/s3.sock"};
  std::set<int> ports;
  while (ports.size() < 8) ports.insert(free_port());
  auto port = ports.begin();
  for (const std::string_view part : {"master", "volume", "filer", "s3"}) {
    if (part == "filer") filer_port_ = *port;
    if (part == "s3") s3_port_ = *port;
    command.push_back(fmt::format("-{}.port={}", part, *port++));
    command.push_back(fmt::format("-{}.port.grpc={}", part, *port++));
  }
  server_ = std::make_unique<Process>(command,
                                      ProcessOptions{.folder = folder, .environment = {{"TMPDIR", folder}}});
  server_->wait_for_port(s3_port_);
  wait_until("SeaweedFS", [&] { return put("/buckets/reports/in/AMAZON_SES_SETUP_NOTIFICATION", "Hello"); });
}

bool Seaweed::put(const std::string& path, std::string_view bytes) const {
  return ask("PUT", filer_port_, path, bytes) / 100 == 2;
}

std::string Seaweed::add(std::string_view bytes, Time) {
  std::string path = fmt::format("/buckets/reports/in/{:05}%20a%2Bb%20pr%C3%BCfung", ++objects_);
  if (!put(path, bytes)) throw Error(ErrorKind::unavailable, "SeaweedFS did not store " + path);
  return path;
}

void Seaweed::remove(const std::string& handle) {
  if (ask("DELETE", filer_port_, handle) / 100 != 2)
    throw Error(ErrorKind::unavailable, "SeaweedFS did not remove " + handle);
}

std::string Seaweed::toml() const {
  return fmt::format(R"(type = "s3"
endpoint = "http://127.0.0.1:{}"
bucket = "reports"
prefix = "in/"
access_key_id = "SAMPLEKEYID"
secret_access_key = "{}"
)",
                     s3_port_, kSecret);
}

}  // namespace dmarc::samples
