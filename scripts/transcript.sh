#!/usr/bin/env bash
# Records what every command prints and writes on some sample repositories.
# Run it with two builds and compare the folders, to see what a change does.
#
#   scripts/transcript.sh PROGRAM SAMPLES OUTPUT
#
# Each folder in SAMPLES holds a repository in before/. It may hold files to lay
# over that in after/, and a tool-use log in log.jsonl. No sample's code is run.
set -uo pipefail
program=$(realpath "$1") samples=$(realpath "$2") output=$(realpath -m "$3")
work=$(realpath "$(mktemp -d)")
trap 'rm -rf "$work"' EXIT
export HOME=$work GIT_CONFIG_NOSYSTEM=1
mkdir -p "$output"

cat >"$work/policy.yml" <<'POLICY'
version: 1
extends: [recommended@1]
deny: ["Bash(rm -rf *)"]
never:
  - Bash(terraform destroy *)
  - Bash(git push *)
  - Read(~/.ssh/**)
  - Edit(./.github/**)
  - WebFetch(domain:pastebin.com)
  - mcp__github__delete_file
POLICY

run() {
  echo "\$ permgate $*"
  "$program" "$@" </dev/null 2>&1
  echo "exit $?"
}

formats() {
  local format names=$1
  shift
  for format in $names; do run "$@" --format "$format"; done
}

look() {
  local agent file
  formats 'text json' list
  formats 'text json mermaid dot html' graph
  run graph --allow 'github.*' --allow 'Bash(git *)' --deny mcp__github__delete_file --file-root '~'
  for agent in claude opencode pi; do
    run explain --agent "$agent" -- 'git status && git push origin main -f'
    run explain --agent "$agent" --format json --tool Read -- .env
  done
  formats 'text json' skill audit
  formats 'text json' skill sandbox
  git ls-files -z | while IFS= read -rd '' file; do run graph --format json "$file"; done
}

logs() {
  formats 'text markdown json' analyze "$1"
  run sample "$1"
  run check --log "$1" --format json
}

change() {
  local file
  cp -R "$1/after/." .
  formats 'text json markdown github' check --base HEAD
  run check --base HEAD --manifest-from-base --format json
  formats 'text json markdown' diff HEAD
  git ls-files -z --modified | while IFS= read -rd '' file; do run diff "$1/before/$file" "$file"; done
  run approve --all
  run prune
  run check --base HEAD --verbose
}

record() {
  cp -R "$1/before/." .
  git init --quiet
  run init
  git add --all --force
  git -c user.name=dev -c user.email=dev@example.com commit --quiet --allow-empty --message before
  formats 'text json sarif markdown github' check --verbose
  run check --rev HEAD --policy ../policy.yml --format json
  look
  if [[ -f $1/log.jsonl ]]; then logs "$1/log.jsonl"; fi
  if [[ -d $1/after ]]; then change "$1"; fi
  run fix --dry-run
  run fix --policy ../policy.yml
  git --no-pager diff HEAD
  cat .permgate.yml
}

for sample in "$samples"/*; do
  while (($(jobs -rp | wc -l) >= $(nproc))); do wait -n; done
  name=$(basename "$sample")
  (mkdir "$work/$name" && cd "$work/$name" && record "$sample" 2>&1 | sed "s#$work#WORK#g" >"$output/$name.txt") &
done
wait
