#!/usr/bin/env bash
# Makes the Debian packages from the build in $1, unpacks them outside the checkout, and runs the main job
# with the installed program and with the example built against the installed library.
set -euo pipefail
source "$(dirname "$0")/../../tools/lib/setup.sh"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
set -x

cpack --config "$1/CPackConfig.cmake" -B packages >/dev/null
dpkg-deb --field packages/dmarc-collector_*.deb Depends | grep libsqlite3
for package in packages/*.deb; do dpkg-deb --extract "$package" system; done
usr=$scratch/system/usr
PATH=$usr/bin:$PATH

cp -r "$root/fixtures/demo/first" inbox
# The example configuration with its tenant switched on, a ledger here, and a drop folder.
sed -e 's|/var/lib/dmarc-collector/||' -e '/^#\[tenants/,/^$/s/^#//' \
  "$usr/share/dmarc-collector/dmarc-collector.toml" >dmarc-collector.toml
printf '[providers.drop]\ntype = "folder"\npath = "inbox"\n' >>dmarc-collector.toml
dmarc-collector sync --json | jq -e '.new == 35 and .duplicates == 1 and .quarantined == 9'
dmarc-collector summary issue --period 2025-11 --json | jq -e '.revision == 1'

cp -r "$root/examples/collect" example
cmake -S example -B example/build -DCMAKE_PREFIX_PATH="$usr" --log-level=WARNING >/dev/null
cmake --build example/build >/dev/null
cp "$root"/fixtures/demo/later/* inbox
example/build/collect >said
grep -x '1 new reports' said
grep '^conflict 1 for acme' said
grep -x 'acme 2025-11 is now at revision 2' said

groff -man -ww -Tascii -P-cbou "$usr/share/man/man1/dmarc-collector.1" 2>warnings | grep 'conflicts decide'
[[ ! -s warnings ]]

completions() {
  bash -c 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _dmarc_collector; echo "${COMPREPLY[*]}"' \
    "$usr/share/bash-completion/completions/dmarc-collector" dmarc-collector "$@"
}
[[ $(completions conf) == conflicts ]]
[[ $(completions --db x conflicts dec) == decide ]]
[[ $(completions reports list --state ex) == excluded ]]

unit=$usr/lib/systemd/system/dmarc-collector.service
systemd-analyze security --offline=true --threshold=20 "$unit" >/dev/null
grep "^u $(sed -n 's/^User=//p' "$unit") " "$usr/lib/sysusers.d/dmarc-collector.conf"
[[ -s $usr/share/dmarc-collector/prometheus/alerts.yml ]]

# If this differs, run: build/dmarc-collector manual >docs/commands.md
dmarc-collector manual | diff - "$usr/share/doc/dmarc-collector/docs/commands.md"
