#!/usr/bin/env bash
# Measures whole runs of permgate against the targets in docs/performance.md.
#
#   scripts/benchmark.sh [start] [skills] [scale] [fleet] [logs]
#
# Without a part it runs them all. It needs hyperfine, jq, GNU time and python3.
# AGENTSHIELD may name that scanner's program, to compare with it. The last release
# is built from git's history, unless RELEASED names its program.
set -euo pipefail
release=6a64bdb
known='start skills scale fleet logs'
parts=${*:-$known}
for part in $parts; do
  [[ " $known " == *" $part "* ]] || { echo "there is no part $part; choose from: $known" >&2 && exit 2; }
done
if [[ -n ${RELEASED:-} ]]; then RELEASED=$(realpath "$RELEASED"); fi
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
build() { CGO_ENABLED=0 go build -ldflags='-s -w' -o "$work/$1" ./cmd/permgate; }
build permgate
if [[ -n ${RELEASED:-} ]]; then
  cp "$RELEASED" "$work/released"
elif [[ $parts =~ start|skills ]]; then
  git archive --prefix=source/ "$release" | tar -x -C "$work"
  (cd "$work/source" && build released)
fi
python=$(python3 -c 'import sys; print(sys.executable)') # not a version manager's slow shim
cd "$work"
export HOME=$work PATH=$work:$PATH

# settings COUNT prints that many rules of the kinds that real files hold, a tenth of them denies.
settings() {
  jq -n --argjson count "$1" '
    ["git log", "git diff", "git add", "git commit", "git push", "git checkout", "gh pr view", "gh issue list", "npm run", "npm install", "npx tsc",
     "go test", "go build", "cargo test", "make", "docker ps", "kubectl get", "python3", "pytest", "ls", "grep", "find", "mkdir", "rm", "curl"] as $commands
    | [range($count) | . as $i | ($i / 25 | floor) as $round | $commands[$i % 25] as $command
       | if $i % 10 == 9 then {deny: (if $i % 20 == 9 then "Bash(deploy\($i) *)" else "Read(./secrets\($i)/**)" end)}
         elif $round == 0 then {allow: "Bash(\($command):*)"}
         elif $i % 10 == 8 then {allow: "WebFetch(domain:docs\($i).example.com)"}
         elif $i % 10 == 7 then {allow: "Edit(./src/part\($i)/**)"}
         elif $i % 2 == 0 then {allow: "Bash(\($command) part\($i) *)"}
         else {allow: "Bash(\($command) part\($i))"} end]
    | {permissions: {allow: map(.allow // empty), deny: map(.deny // empty)}}'
}

# unadopted NAME RULES FOLDERS makes a project with that many more configurations.
unadopted() {
  mkdir -p "$1/.claude"
  settings "$2" >"$1/.claude/settings.json"
  settings 20 >small.json
  for ((i = 0; i < $3; i++)); do mkdir -p "$1/app$i/.claude" && cp small.json "$1/app$i/.claude/settings.json"; done
}

# adopt NAME PROGRAM makes a repository of a project, with a manifest by that program.
adopt() {
  git init --quiet "$1" && "$2" init -C "$1" >/dev/null && git -C "$1" add --all
}

# project NAME RULES FOLDERS does both.
project() { unadopted "$@" && adopt "$1" permgate; }

# skills NAME COUNT LINE gives a project that many skills, each with two rules and one more line of frontmatter.
skills() {
  for ((i = 0; i < $2; i++)); do
    mkdir -p "$1/.claude/skills/task$i"
    printf -- '---\nname: task%s\nallowed-tools: Bash(git log part%s *), Read(./docs%s/**)\n%s\n---\nDo it.\n' "$i" "$i" "$i" "$3" >"$1/.claude/skills/task$i/SKILL.md"
  done
}

# workflow NUMBER prints about 4 KB of a workflow that starts no agent.
workflow() {
  printf 'name: CI %s\non: [push, pull_request]\npermissions: {contents: read}\njobs:\n' "$1"
  for job in {1..12}; do
    printf '  test%s:\n    runs-on: ubuntu-latest\n    steps:\n      - uses: actions/checkout@v6\n      - uses: ./.github/actions/setup\n' "$job"
    printf '      - name: Build and test\n        run: |\n          go build ./... \\\n            -trimpath\n          go test -race ./part%s/...\n' "$job"
    printf '      - uses: actions/upload-artifact@v4\n        with: {name: report, path: out}\n'
  done
}

# log LINES prints a hook log in which a third of the commands are distinct.
log() {
  awk -v lines="$1" 'BEGIN {
    split("git status|go test ./...|git log --oneline -5|npm run build && npm test|ls -la src|gh pr view 12 --json title", common, "|")
    for (i = 0; i < lines; i++) {
      command = i % 3 ? common[i % 7 % 6 + 1] : "grep -rn name" i " src/part" i % 97
      printf "{\"ts\":\"2026-05-10T09:15:02Z\",\"session_id\":\"s%d\",\"tool\":\"Bash\",\"input_summary\":\"{\\\"command\\\":\\\"%s\\\"}\",\"cwd\":\"/src/app\",\"permission_mode\":\"default\"}\n", i / 500, command
    }
  }'
}

# measure NAME RUNS COMMAND... prints the median time and the peak memory.
measure() {
  local name=$1 runs=$2
  shift 2
  hyperfine --shell=none --ignore-failure --warmup 1 --runs "$runs" --export-json time.json "${*@Q}" >/dev/null 2>&1
  env time --quiet --format %M --output memory "$@" >/dev/null || true
  printf '| %s | %.1f ms | %d MB |\n' "$name" "$(jq '.results[0].median * 1000' time.json)" $(($(<memory) / 1024))
}

# compare NAME RUNS FOLDER adopts a repository with each of the two programs, and measures its check.
compare() {
  cp -r "$3" "$3.released"
  adopt "$3" permgate
  adopt "$3.released" released
  measure "check, $1" "$2" permgate check -C "$3"
  measure "the same with $release" "$2" released check -C "$3.released"
}

# capped FOLDER says how the checks of compare end when they may take no more than 512 MB.
capped() {
  local now=0 before=0
  (ulimit -d 524288 && permgate check -C "$1") >/dev/null 2>&1 || now=$?
  (ulimit -d 524288 && released check -C "$1.released") >/dev/null 2>&1 || before=$?
  printf '| both under a cap of 512 MB | exit status %d, and %d with %s | |\n' "$now" "$before" "$release"
}

part_start() {
  unadopted start 150 0
  compare '150 rules' 150 start
  project workflows 150 0
  mkdir -p workflows/.github/workflows
  for ((i = 0; i < 200; i++)); do workflow "$i" >"workflows/.github/workflows/ci$i.yml"; done
  git -C workflows add --all
  measure 'check, 150 rules and 200 workflows without an agent' 150 permgate check -C workflows
  measure 'python3 -c "import json, pathlib"' 100 "$python" -c 'import json, pathlib'
  if [[ -n ${AGENTSHIELD:-} ]]; then measure 'AgentShield, 150 rules' 20 "$AGENTSHIELD" scan -p start -f json; fi
}

part_skills() {
  local count
  for count in 500 1000 2000; do
    unadopted "skills$count" 130 0
    skills "skills$count" "$count" ''
    compare "$count two-rule skills beside 130 rules" 3 "skills$count"
  done
  capped skills2000
  unadopted values 130 0
  skills values 8 "values: $(jq -cn '[range(290000) | 1]')"
  compare 'eight skills of 290,000 YAML values' 2 values
  capped values
}

part_scale() {
  project rules1000 1000 0
  project rules10000 10000 0
  project files100 150 100
  project files1000 150 1000
  project large 150 0
  for ((i = 0; i < 1000; i++)); do mkdir -p "large/src/$i" && (cd "large/src/$i" && touch {1..100}.go); done
  git -C large add --all
  measure 'check, 1,000 rules' 20 permgate check -C rules1000
  measure 'check, 10,000 rules' 5 permgate check -C rules10000
  measure 'check, 100 agent files' 10 permgate check -C files100
  measure 'check, 1,000 agent files' 3 permgate check -C files1000
  measure 'check, 150 rules among 100,000 files' 20 permgate check -C large
  measure 'git ls-files -co --exclude-standard there' 20 git -C large ls-files -co --exclude-standard
}

part_fleet() {
  project ordinary 30 0
  git -C ordinary config remote.origin.url https://git.example/acme/app.git
  mkdir few many
  for ((i = 0; i < 1000; i++)); do cp -r ordinary "many/$i" && if ((i < 30)); then cp -r ordinary "few/$i"; fi; done
  measure 'fleet, 30 checkouts' 10 permgate fleet --format json few/*
  measure 'fleet, 1,000 checkouts' 2 permgate fleet --format json many/*
}

part_logs() {
  project logged 150 0
  log 100000 >short.jsonl
  log 1000000 >long.jsonl
  measure 'check --log, 100,000 lines' 5 permgate check -C logged --log "$work/short.jsonl"
  measure 'check --log, 1,000,000 lines' 3 permgate check -C logged --log "$work/long.jsonl"
  measure 'analyze, 100,000 lines' 5 permgate analyze -C logged "$work/short.jsonl"
  measure 'analyze, 1,000,000 lines' 5 permgate analyze -C logged "$work/long.jsonl"
  measure 'jq on the same lines' 5 jq -r '.input_summary|fromjson|.command' long.jsonl
}

printf '| Run | Median time | Peak memory |\n|---|---|---|\n'
for part in $parts; do "part_$part"; done
