#!/usr/bin/env bash
# Records what the svm on PATH writes, as the next folder of testdata/formats.
# It needs GNU tar.
set -euo pipefail
formats=$(cd "$(dirname "$0")/../testdata/formats" && pwd)
last=0
while [ -d "$formats/$((last + 1))" ]; do last=$((last + 1)); done
next=$formats/$((last + 1))

# A store holds paths. These say nothing of the machine, and the runs' folder,
# the root, exists wherever they are resumed.
work=/tmp/svm-formats
mkdir "$work"
trap 'rm -rf "$work"' EXIT
export SVM_HOME=$work/store HOME=$work
cp -R "$formats/source" "$work/files"
cd /
skill=$work/files/parrot

waits() { svm "$@" >/dev/null || [ $? = 4 ]; }
say() { printf '{"calls": [{"tool": "sh", "args": {"script": "echo %s"}}], "result": "{{output}}"}' "$1"; }

svm build "$skill" -o "$work/files/parrot.wasm"
waits exec "$skill" --task "Repeat the word ember" --run at-slot --no-cache --caps=sh
waits resume at-slot --answer '{"calls": [{"tool": "sh", "args": {"script": "echo ember"}}]}'
for word in anvil bellows chisel drift; do
  waits exec "$skill" --task "Repeat the word $word" --run "$word" --caps=sh --remember
  svm resume "$word" --answer "$(say "$word")"
done
waits exec "$skill" --task "Repeat the word ember" --run at-confirm --input review=true
svm export anvil --output "$work/files/anvil.svmrun"

tar -czf "$work/files/store.tar.gz" -C "$work" --owner=0 --group=0 --numeric-owner \
  --exclude=cache --exclude=locks --exclude='*-shm' store
cp -R "$work/files" "$next"
if [ "$last" -gt 0 ]; then cp "$formats/$last/check.txtar" "$next"; fi
echo "$next"
