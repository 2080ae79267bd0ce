#!/bin/sh
# ansible-test needs a real copy under ansible_collections. Arguments name the tests to run; by default all.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
copy=$scratch/ansible_collections/benchlab/poc

ansible-galaxy collection install --no-deps --offline --force --collections-path "$scratch" "$root" >"$scratch/log" 2>&1 ||
    { cat "$scratch/log"; exit 1; }
mkdir -p "$copy/tests"
cp "$root/galaxy.yml" "$copy"
cp -r "$root/tests/config.yml" "$root/tests/sanity" "$copy/tests"
cd "$copy"
for name in "$@"; do
    set -- "$@" --test "$name"
    shift
done
ansible-test sanity --local --python "$(python -c 'import sys; print("%d.%d" % sys.version_info[:2])')" "$@"
