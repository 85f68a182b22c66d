# shellcheck shell=bash
# The digests that the Action and the release share. Source this file from the repository's root.
# It needs no git and no Go, and keeps to what bash 3.2 on macOS and Git bash on Windows have.

hasher=(sha256sum)
if ! command -v sha256sum >/dev/null; then hasher=(shasum -a 256); fi

# sha256 prints the SHA-256 of standard input.
sha256() { "${hasher[@]}" | cut -c 1-64; }

# find_source runs find on the files that go into the program. A test holds them against `go list`.
find_source() {
  find go.mod go.sum cmd pkg policies \
    \( -name testdata -o -path pkg/gate -o -path pkg/internal/conformance -o -path pkg/internal/testkit \) -prune \
    -o ! -type d ! -name '*_test.go' "$@"
}

# source_digest prints one SHA-256 for the names and contents of those files.
source_digest() {
  # On Windows a star comes before each name, and elsewhere a space.
  find_source -exec "${hasher[@]}" {} + | sed 's/ [ *]/ /' | LC_ALL=C sort | sha256
}
