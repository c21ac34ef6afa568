# shellcheck shell=bash
# Shared by the scripts in tools/: installs what is missing, and builds.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/dmarc-collector
export root cache

build_packages=(
  g++ make cmake pkg-config ca-certificates
  libc-ares-dev libcli11-dev libcpp-httplib-dev libcurl4-openssl-dev libdeflate-dev libfmt-dev
  libgmime-3.0-dev libkainjow-mustache-dev libmaxminddb-dev libmicrohttpd-dev libpq-dev libpsl-dev
  libpugixml-dev libsimdjson-dev libspdlog-dev libsqlite3-dev libssl-dev libtomlplusplus-dev libzip-dev
  libzstd-dev nlohmann-json3-dev
)

# install_packages NAME...: installs those Debian packages that are missing.
install_packages() {
  local package missing=() sudo=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq >&2
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# configure FOLDER [CMAKE_OPTION...]
configure() {
  install_packages "${build_packages[@]}"
  cmake -S "$root" -B "$1" --log-level=WARNING "${@:2}" >/dev/null
}

# build FOLDER [TARGET...]
build() {
  local targets=("${@:2}")
  cmake --build "$1" --parallel "$(nproc)" --target "${targets[@]:-all}" >&2
}
