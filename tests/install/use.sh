#!/usr/bin/env bash
# use.sh BUILD-FOLDER: installs into a fresh prefix, and uses each part from there.
set -euxo pipefail
prefix=$(mktemp -d)
trap 'rm -rf "$prefix"' EXIT
cmake --install "$1" --prefix "$prefix" >/dev/null
cd "$prefix"
PATH=$prefix/bin:$PATH

gcnsim compile share/gcnsim/shaders/weave.frag -o shader.bin
gcnsim run shader.bin --size 64x64
test -s shader.png
gcnsim exec -- clinfo --list | grep gfx803
grep -F '.SS diff' share/man/man1/gcnsim.1

# shellcheck disable=SC2046 # the flags are separate words
cc share/gcnsim/examples/check_instruction.c -o check \
    $(PKG_CONFIG_PATH=lib/pkgconfig pkg-config --cflags --libs gcnsim)
LD_LIBRARY_PATH=lib ./check
cmake -S share/gcnsim/examples -B examples -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build examples >/dev/null
examples/compare_binaries shader.bin shader.bin

bash -c '. share/bash-completion/completions/gcnsim
         COMP_CWORD=3; _gcnsim gcnsim lost-c --inject; echo "${COMPREPLY[@]}"' | grep -x lost-clamp
