#!/usr/bin/env bash
# fuzz.sh [SECONDS [TARGET]...]: runs libFuzzer on each target under ASan and UBSan, for ten minutes
# of CPU time unless told otherwise. It needs the ordinary build for its seeds. Corpora, logs and the
# inputs that did harm are left in build-fuzz/runs, and more seeds may be put there.
set -euo pipefail
cd "$(dirname "$0")/../.."

seconds=${1:-600}
targets=("${@:2}")
((${#targets[@]})) || targets=(object decoder assembler spirv machine-ir ir amber execute commands capture)
runs=$PWD/build-fuzz/runs
chips=(tahiti hawaii fiji vega20) # in the order of hostile_chip
declare -A longest=([decoder]=64 [execute]=256 [commands]=256 [capture]=131072)

build_fuzzer() {
    CC=clang-19 CXX=clang++-19 cmake -S . -B build-fuzz -G Ninja --log-level=WARNING \
        -DGCNSIM_TESTS=ON -DGCNSIM_SANITIZE=ON -DGCNSIM_HOST_PATHS=avx2 \
        -DCMAKE_C_FLAGS=-fsanitize=fuzzer-no-link >/dev/null
    cmake --build build-fuzz --target libfuzzer
}

# seed_from_shader FILE CHIP-NUMBER
seed_from_shader() {
    local name
    name=$(basename "$1")
    glslangValidator -V --target-env vulkan1.1 "$1" -o "$runs/spirv/$name" >/dev/null
    build/gcnsim compile "$1" --gpu "${chips[$2]}" -o "$runs/object/$name" --dump-after lower-io \
        >"$runs/ir/$name" 2>/dev/null
    build/gcnsim compile "$1" --gpu "${chips[$2]}" -S 2>/dev/null | sed "s| *//.*||; 1s/^/$2/" >"$runs/assembler/$name"
}

# seed_from_kernel CODE-OBJECT-VERSION
seed_from_kernel() {
    local clang=(clang-19 -target amdgcn-amd-amdhsa -mcpu=gfx803 "-mcode-object-version=$1")
    "${clang[@]}" -x cl -nogpulib -O2 -S - -o "$runs/kernel.s" \
        <<<'constant int t[] = {1, 2};
            kernel void k(global int *p, local int *l, int i) { p[i] = t[i] + l[i]; }'
    "${clang[@]}" "$runs/kernel.s" -o "$runs/object/kernel$1"
    sed '1s/^/2/' "$runs/kernel.s" >"$runs/assembler/kernel$1"
}

# A packet of each opcode, with a body of zeros.
seed_commands() {
    sed -n 's/^PACKET([A-Z0-9_]*, 0x\(..\),.*/\1/p' isa/pm4/packets.def | while read -r opcode; do
        { printf '%b' "\\x00\\x$opcode\\x08\\xc0"; head -c 36 /dev/zero; } >"$runs/commands/$opcode"
    done
}

# seed_capture CHIP: the file, and its records, which are the blocks' contents decompressed.
seed_capture() {
    local file=$runs/capture/$1.gcncap at=12 size
    build/gcnsim exec --gpu "$1" --capture "$file" -- build/vulkan_client compute events draw >/dev/null
    while size=$(od -An -tu4 -j$at -N4 "$file") && ((size)); do
        at=$((at + 16 + size))
        head -c $at "$file" | tail -c $((size))
    done | zstd -dcq >"$runs/capture/$1" || true # the stream has no end
}

# split_cases TARGET FILE...: a seed for each case of these text tests.
split_cases() {
    awk -v prefix="$runs/$1/case" 'FNR == 1 || /^(; )?---/ { n++ } !/^(;|---)/ { print >(prefix n) }' "${@:2}"
}

# write_dictionary TARGET: every word that its parser's sources have in quotes.
write_dictionary() {
    declare -A folders=([object]=isa/object [assembler]=isa/asm [machine-ir]=compiler/gcn
        [ir]=compiler/ir [amber]=driver/scene)
    grep -rohE '"[A-Za-z_.][A-Za-z0-9_.]*"' "${folders[$1]:-compiler/spirv}" | sort -u >"$runs/$1.dict"
}

make_seeds() {
    local count=0
    mkdir -p "$runs"/{object,decoder,assembler,spirv,machine-ir,ir,amber,execute,commands,capture}
    for shader in tests/bench/compiler/shaders/*; do
        seed_from_shader "$shader" $((count++ % ${#chips[@]}))
    done
    seed_from_kernel 4
    seed_from_kernel 5
    for chip in "${!chips[@]}"; do
        printf '\0\0\201\277%*s' "$chip" '' >"$runs/execute/s_endpgm$chip"
    done
    cp "$runs"/execute/* "$runs/decoder"
    seed_commands
    seed_capture tahiti
    seed_capture vega10
    cp tests/hostile/directives.s "$runs/assembler"
    split_cases machine-ir tests/backend/mir/*
    split_cases ir tests/compiler/ir/*
    cp tests/scene/*/*.amber shaders/bugs/*.amber "$runs/amber"
    cp -r tests/hostile/inputs/* "$runs"
}

build_fuzzer
[[ -d $runs ]] || make_seeds
failed=0
for target in "${targets[@]}"; do
    log=$runs/$target.log
    write_dictionary "$target"
    # Each mutation builds on the last, and an input that has become invalid seldom recovers.
    GCNSIM_FUZZ_TARGET=$target GCNSIM_FUZZ_SECONDS=$seconds build-fuzz/libfuzzer "$runs/$target" \
        -mutate_depth=2 -max_len="${longest[$target]:-8192}" -dict="$runs/$target.dict" \
        -timeout=0 -rss_limit_mb=6000 -artifact_prefix="$runs/$target-" </dev/null >"$log" 2>&1 ||
        failed=1
    echo "$target: $(grep -aE '^(Done|SUMMARY)' "$log"), $(grep -ao 'cov: [0-9]*' "$log" | tail -n 1)"
done
exit $failed
