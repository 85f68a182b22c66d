#!/usr/bin/env bash
# Writes action-release.txt, from which the Action knows where a release is, its source and its checksums.
#   release-record.sh VERSION URL CHECKSUMS
# URL is the folder that will hold the archives, and CHECKSUMS is GoReleaser's checksums.txt.
set -euo pipefail
if (($# != 3)); then
  echo "usage: release-record.sh VERSION URL CHECKSUMS" >&2
  exit 2
fi
version=$1 url=$2
checksums=$(awk '{ print $2, $1 }' "$3")

cd "$(dirname "$0")/.."
source scripts/action-digest.sh
digest=$(source_digest)

cat >action-release.txt <<END
# The release workflow writes this file. Do not edit it.
version $version
url $url
source $digest
$checksums
END
