#!/usr/bin/env bash
# Builds permgate for action.yml from the Action's own folder, where no release
# of that source can be downloaded. Both commands write step outputs.
#   plan   whether Go must be set up, and which version
#   build  the program's path
set -euo pipefail
cd "$(dirname "$0")/.."

# Go 1.21 and later fetch the toolchain that go.mod asks for.
has_go() { [[ $(GOTOOLCHAIN=local go version 2>/dev/null) =~ go1\.([0-9]+) ]] && ((BASH_REMATCH[1] >= 21)); }

plan() {
  echo "go-version=$(sed -n 's/^go \([0-9]*\.[0-9]*\).*/\1.x/p' go.mod)"
  if has_go; then echo has-go=true; fi
}

build() {
  local folder program
  folder=$(mktemp -d "$RUNNER_TEMP/permgate.XXXXXXXX")
  program=$folder/permgate
  if [[ ${RUNNER_OS:-} == Windows ]]; then program+=.exe; fi
  # The job's Go caches may come from the Actions cache, which a pull request can write, and Go trusts what is in them.
  # The job's other Go settings are for another program.
  GOCACHE=$folder/build GOMODCACHE=$folder/modules GOCACHEPROG='' GOFLAGS='-mod=readonly -modcacherw' \
    GOWORK=off GOOS='' GOARCH='' CGO_ENABLED=0 GOTOOLCHAIN=auto \
    go build -tags noservice -buildvcs=false -ldflags='-s -w' -o "$program" ./cmd/permgate >&2
  echo "program=$program"
}

case ${1:-} in
  plan | build) "$1" >>"$GITHUB_OUTPUT" ;;
  *) echo "usage: action-build.sh plan | build" >&2 && exit 2 ;;
esac
