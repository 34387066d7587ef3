#!/usr/bin/env bash
# races.sh BUILD: runs everything that uses several threads, in a build with ThreadSanitizer.
set -euo pipefail
build=$(realpath "$1")
cd "$(dirname "$0")/../.."
export TSAN_OPTIONS=halt_on_error=1

for shader in shaders/*.frag shaders/*.amber shaders/bugs/*.amber; do
    echo "$shader"
    "$build/gcnsim" run "$shader" --fast --threads 4 -o "$build/races.png" >/dev/null
done
for kernel in tests/opencl/kernels/*.cl; do
    "$build/gcnsim" exec --fast --threads 4 -- "$build/opencl_witness" -s 2 "$(basename "$kernel" .cl)"
done
ctest --test-dir "$build" --output-on-failure --no-tests=error \
    -R '^(graphics|regress|opencl\.(buffer|event)|(diff|fuzz)\.command|viewer\.session)'
