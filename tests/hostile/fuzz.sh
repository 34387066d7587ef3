#!/usr/bin/env bash
# fuzz.sh [SECONDS [TARGET]...]: runs libFuzzer on each target under ASan and UBSan, for ten minutes
# unless told otherwise. It needs the ordinary build for its seeds. Corpora, logs and the inputs that
# did harm are left in build-fuzz/runs.
set -euo pipefail
cd "$(dirname "$0")/../.."

seconds=${1:-600}
targets=("${@:2}")
((${#targets[@]})) || targets=(object decoder assembler spirv machine-ir ir amber execute)
runs=$PWD/build-fuzz/runs

build_fuzzer() {
    CC=clang-19 CXX=clang++-19 cmake -S . -B build-fuzz -G Ninja --log-level=WARNING \
        -DGCNSIM_TESTS=ON -DGCNSIM_SANITIZE=ON -DGCNSIM_HOST_PATHS=avx2 \
        -DCMAKE_C_FLAGS=-fsanitize=fuzzer-no-link >/dev/null
    cmake --build build-fuzz --target libfuzzer
}

seed_from_shader() {
    local name chip
    name=$(basename "$1")
    glslangValidator -V --target-env vulkan1.1 "$1" -o "$runs/spirv/$name" >/dev/null
    chip=$(shuf -n 1 --random-source="$1" -e tahiti hawaii fiji vega10)
    build/gcnsim compile "$1" --gpu "$chip" -o "$runs/object/$name" --dump-after lower-io \
        >"$runs/ir/$name" 2>/dev/null
    build/gcnsim dis "$runs/object/$name" | shuf -n 12 --random-source="$1" >"$runs/assembler/$name"
    build/gcnsim compile "$1" --gpu "$chip" -S 2>/dev/null | sed -n 1,40p >"$runs/part.s"
    build/gcnsim as "$runs/part.s" --gpu "$chip" --raw -o "$runs/execute/$name" 2>/dev/null || true
}

make_seeds() {
    mkdir -p "$runs"/{object,decoder,assembler,spirv,machine-ir,ir,amber,execute}
    for shader in tests/bench/compiler/shaders/*; do
        seed_from_shader "$shader"
    done
    for version in 4 5; do
        clang-19 -x cl -target amdgcn-amd-amdhsa -mcpu=gfx803 -nogpulib -O2 \
            -mcode-object-version=$version -S - -o "$runs/assembler/kernel$version" \
            <<<'constant int t[] = {1, 2}; kernel void k(global int *p, int i) { p[i] = t[i]; }'
        clang-19 -target amdgcn-amd-amdhsa -mcpu=gfx803 -mcode-object-version=$version \
            -x assembler "$runs/assembler/kernel$version" -o "$runs/object/kernel$version"
    done
    cp "$runs"/execute/* "$runs/decoder"
    cp tests/backend/mir/* "$runs/machine-ir"
    cp tests/scene/*/*.amber shaders/*.amber "$runs/amber"
}

build_fuzzer
[[ -d $runs ]] || make_seeds
failed=0
for target in "${targets[@]}"; do
    GCNSIM_FUZZ_TARGET=$target build-fuzz/libfuzzer "$runs/$target" -max_total_time="$seconds" \
        -timeout=60 -rss_limit_mb=6000 -artifact_prefix="$runs/$target-" >"$runs/$target.log" 2>&1 ||
        failed=1
    echo "$target: $(grep -E '^(Done|SUMMARY)' "$runs/$target.log")"
done
exit $failed
