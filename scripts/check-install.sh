#!/usr/bin/env bash
# Installs the commit that is checked out as users do, from a git URL and from a
# release archive, and runs a skill with each program where there is no source tree.
set -euo pipefail
cd "$(dirname "$0")/.."
module=$(go list -m)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# A clone has no uncommitted change.
git clone -q . "$work/svm"
commit=$(git -C "$work/svm" rev-parse HEAD)

# Arguments: the program, and what its version must hold.
try() {
  cd "$(mktemp -d "$work/try-XXXXXX")"
  "$1" version | grep -F "$2"
  "$1" examples
  printf 'one\ntwo\nthree\n' >lines.txt
  "$1" exec examples/line-count --caps=fs:.:ro,fs:./tmp --input files='["lines.txt"]'
  [ "$(cat tmp/total.txt)" = 3 ]
}
export SVM_HOME=$work/store

cd "$work"
GOBIN=$work/bin GOPRIVATE=$module GIT_CONFIG_COUNT=1 \
  GIT_CONFIG_KEY_0="url.file://$work/svm.insteadOf" GIT_CONFIG_VALUE_0="https://$module" \
  go install "$module/cmd/svm@$commit"
try "$work/bin/svm" "svm v"

for out in first second; do
  go -C "$work/svm" run ./scripts/release -version v0.0.0-check -targets "$(go env GOOS)/$(go env GOARCH)" -o "$work/$out"
done
cd "$work/first"
sha256sum --check ../second/SHA256SUMS
tar -xzf ./*.tar.gz --strip-components=1
[ -f examples/line-count/SKILL.md ]
try "$work/first/svm" v0.0.0-check
