#!/usr/bin/env bash
# Downloads the released program for action.yml, if it was built from the source in the Action's own folder.
# It writes the step output `program`. Without that output the Action builds from source.
# The address and the checksum come from action-release.txt in the same folder, and from nowhere else.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/action-digest.sh

record=action-release.txt

# recorded prints the second word of the record's line that starts with a word.
recorded() { tr -d '\r' <"$record" | sed -n "s/^$1 //p"; }

build_instead() {
  echo "Building permgate from source: $1."
  exit 0
}

case $RUNNER_OS in
  Linux) os=linux ;;
  macOS) os=darwin ;;
  Windows) os=windows ;;
  *) os=$RUNNER_OS ;;
esac
case $RUNNER_ARCH in
  X64) arch=amd64 ;;
  ARM64) arch=arm64 ;;
  *) arch=$RUNNER_ARCH ;;
esac
if [[ $os == windows ]]; then
  name=permgate.exe format=zip unpacker=unzip
else
  name=permgate format=tar.gz unpacker=tar
fi

[[ -f $record ]] || build_instead "this commit records no release"
for tool in "${hasher[0]}" find curl "$unpacker"; do
  command -v "$tool" >/dev/null || build_instead "the runner has no $tool"
done

version=$(recorded version)
digest=$(source_digest)
[[ $digest == "$(recorded source)" ]] || build_instead "the source differs from that of $version"

archive=permgate_${version#v}_${os}_$arch.$format
expected=$(recorded "$archive")
[[ -n $expected ]] || build_instead "$version has no program for $RUNNER_OS on $RUNNER_ARCH"

url=$(recorded url)/$archive
folder=$(mktemp -d "$RUNNER_TEMP/permgate.XXXXXXXX")
# curl's own messages stay out of the log, because they can quote a proxy's password.
status=$(curl --disable --silent --fail --location --connect-timeout 10 --max-time 60 --retry 2 --retry-max-time 20 \
  --write-out '%{http_code}' --output "$folder/$archive" --url "$url") ||
  build_instead "$url could not be downloaded (curl exit status $?, HTTP status $status)"

actual=$(sha256 <"$folder/$archive")
if [[ $actual != "$expected" ]]; then
  rm -r "$folder"
  echo "::error title=permgate::$url has the SHA-256 $actual, but $record says $expected. It was not run."
  exit 1
fi

if [[ $format == zip ]]; then
  unzip -p "$folder/$archive" "$name"
else
  tar -xzOf - "$name" <"$folder/$archive"
fi >"$folder/$name"
chmod +x "$folder/$name"
echo "Using the release $version of permgate: it was built from this source, and its SHA-256 is verified."
echo "program=$folder/$name" >>"$GITHUB_OUTPUT"
