#!/usr/bin/env bash
# use.sh FOLDER: uses each part of an installed gcnsim. The folder is its prefix, or else a build
# folder, which is first installed in a temporary one.
set -euxo pipefail
prefix=$(realpath "$1")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
if [[ -f $prefix/CMakeCache.txt ]]; then
    cmake --install "$prefix" --prefix "$folder/prefix" >/dev/null
    prefix=$folder/prefix
fi
cd "$folder"
PATH=$prefix/bin:$PATH
share=$prefix/share

gcnsim compile "$share/gcnsim/shaders/weave.frag" -o shader.bin
gcnsim run shader.bin --size 64x64
test -s shader.png
gcnsim exec -- clinfo --list | grep gfx803
gcnsim exec -- vulkaninfo --summary | grep 'RADV FIJI'
if [[ -e $prefix/libexec/gcnsim-jit ]]; then
    GCNSIM_CACHE=$folder/cache gcnsim run shader.bin --size 64x64 --fast --jit always
    compgen -G 'cache/*'
fi
grep -F '.SS diff' "$share/man/man1/gcnsim.1"

# The library exports what the header declares, and nothing else.
diff <(nm -D --defined-only --format=just-symbols "$prefix/lib/libgcnsim.so" | sort) \
    <(grep -oP 'gcnsim_\w+(?=\()' "$prefix/include/gcnsim.h" | sort)

read -ra flags < <(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs gcnsim)
cc "$share/gcnsim/examples/check_instruction.c" -o check "${flags[@]}"
LD_LIBRARY_PATH=$prefix/lib ./check
cmake -S "$share/gcnsim/examples" -B examples -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build examples >/dev/null
examples/compare_binaries shader.bin shader.bin

bash -c '. "$0"; COMP_CWORD=3; _gcnsim gcnsim lost-c --inject; echo "${COMPREPLY[@]}"' \
    "$share/bash-completion/completions/gcnsim" | grep -x lost-clamp
