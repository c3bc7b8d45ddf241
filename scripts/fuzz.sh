#!/usr/bin/env bash
# Runs each fuzz target for TIME, with one worker, and several targets at once.
# It prints a line for each, and all the output of one that fails.
#
#   scripts/fuzz.sh [TIME [AT_ONCE [PATTERN]]]
#
# PATTERN picks targets by folder or name. A failing input lands in its package's
# testdata/fuzz; mend the fault and commit that file, which is then a test.
set -euo pipefail
cd "$(dirname "$0")/.."
time=${1:-10m} at_once=${2:-2} pattern=${3:-.}

fuzz() {
  local time=$1 folder=$2 target=$3 output
  # Minimising stalls the only worker for up to a minute at each new path.
  if output=$(go -C "$folder" test -run '^$' -fuzz "^$target\$" -fuzztime "$time" -fuzzminimizetime 0 -parallel 1 2>&1); then
    echo "ok    $folder $target $(grep -o 'execs: [0-9]*' <<<"$output" | tail -1)"
  else
    printf 'FAIL  %s %s\n%s\n' "$folder" "$target" "$output"
    return 1
  fi
}
export -f fuzz

git grep -o '^func Fuzz[A-Za-z]*' -- '*_test.go' |
  sed 's|/[^/]*:func | |' |
  grep -E "$pattern" |
  xargs -n 2 -P "$at_once" bash -c 'fuzz "$@"' fuzz "$time"
