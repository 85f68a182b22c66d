#!/usr/bin/env bash
# Builds permgate for action.yml from the Action's own folder, so that the
# commit a workflow pins is the code that runs.
#   plan           writes the step outputs that decide on cache and Go
#   build PROGRAM  builds PROGRAM unless it is there
set -euo pipefail
cd "$(dirname "$0")/.."

sources() { find go.mod go.sum cmd pkg policies -type f ! -name '*_test.go' ! -path '*/testdata/*' | LC_ALL=C sort; }

# Go 1.21 and later fetch the toolchain that go.mod asks for.
has_go() { [[ $(GOTOOLCHAIN=local go version 2>/dev/null) =~ go1\.([0-9]+) ]] && ((BASH_REMATCH[1] >= 21)); }

plan() {
  local key program
  # git is the one hashing program that every runner has.
  key=permgate-${RUNNER_OS:-}-${RUNNER_ARCH:-}-$({ sources && sources | tr '\n' '\0' | xargs -0 cat; } | git hash-object --stdin)
  program=$RUNNER_TEMP/$key/permgate
  if [[ ${RUNNER_OS:-} == Windows ]]; then program+=.exe; fi
  echo "key=$key"
  echo "program=$program"
  echo "go-version=$(sed -n 's/^go \([0-9]*\.[0-9]*\).*/\1.x/p' go.mod)"
  if [[ -x $program ]]; then echo built=true; fi
  if has_go; then echo has-go=true; fi
}

build() {
  # The job's own Go settings are for another program.
  [[ -x $1 ]] || GOWORK=off GOFLAGS='' GOOS='' GOARCH='' CGO_ENABLED=0 GOTOOLCHAIN=auto \
    go build -buildvcs=false -ldflags='-s -w' -o "$1" ./cmd/permgate
}

case ${1:-} in
  plan) plan >>"$GITHUB_OUTPUT" ;;
  build) build "$2" ;;
  *) echo "usage: action-build.sh plan | build PROGRAM" >&2 && exit 2 ;;
esac
