#!/usr/bin/env bash
# commands.sh BUILD-FOLDER: runs each gcnsim command that the manual shows, in a folder that has the
# files which they name. A command may find a difference, but must not be refused.
set -euo pipefail
build=$(realpath "$1")
top=$PWD
PATH=$build:$PATH
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

make_files() {
    ln -s "$build" build
    ln -s "$top/tests" tests
    mkdir -p shaders/bugs
    cp "$top"/shaders/{gyroid,weave}.frag{,.png} shaders
    cp "$top"/shaders/ink.{frag,frag.png,glsl} shaders
    cp shaders/weave.frag.png photo.png
    echo 'const float FADE = 0.9;' >common.glsl
    echo 'void mainImage(out vec4 c, vec2 p) { c = FADE * texelFetch(iChannel0, ivec2(p), 0); }' |
        tee image.frag >bufferA.frag
    echo 'uniform sampler2D image; uniform float radius; uniform vec2 direction;
          void main() { gl_FragColor = texture2D(image, radius * direction); }' >blur.fs
    echo 'float4 VSMain(float4 p : POSITION) : SV_Position { return p; }' >effect.hlsl
    cp "$top"/shaders/bugs/{lost-clamp,wbinvl1-vol}.amber{,.png} shaders/bugs
    for name in shader old new; do
        cp shaders/weave.frag $name.frag
        gcnsim compile $name.frag -o $name.bin
    done
    head -c 4096 /dev/zero | tee a.bin x.bin >input.dat
    printf '#!/bin/sh\nexec opencl_witness histogram\n' >my-program
    chmod +x my-program

    for name in good new; do
        gcnsim exec --fast --capture $name.gcncap -- vulkan_passes_client passes
    done

    echo '{"version": 1}' >in.json
    printf '.rept 200\nv_mov_b32 v0, 1\n.endr\ns_endpgm\n' | tee kernel.s >shader.s
    gcnsim as --gpu bonaire --raw shader.s -o dump.raw
    cp dump.raw dump.bin
    printf '\0\0\0\200' >commands.pm4

    cat >scale.comp <<'EOF'
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer A { float a[]; };
layout(binding = 1) buffer B { float b[]; };
layout(push_constant) uniform P { float k; };
void main() { b[gl_GlobalInvocationID.x] = k * a[gl_GlobalInvocationID.x]; }
EOF
    clang-19 -x cl -target amdgcn-amd-amdhsa -mcpu=gfx803 -nogpulib -O2 - -o scale.hsaco <<'EOF'
kernel void scale(global float *x, global float *y, float k) { y[0] = k * x[0]; }
EOF
    clang-19 -x cl -target amdgcn-amd-amdhsa -mcpu=gfx803 -nogpulib -O2 - -o old.hsaco <<'EOF'
kernel void copy(global float *x, global float *y) { y[0] = x[0]; }
EOF
    cp old.hsaco new.hsaco
    cat >scale.ll <<'EOF'
define float @half_of(float %x) {
  %r = fmul float %x, 0.5
  ret float %r
}
define amdgpu_kernel void @scale(ptr addrspace(1) %x, float %k) {
  %v = load float, ptr addrspace(1) %x
  %r = fmul float %v, %k
  store float %r, ptr addrspace(1) %x
  ret void
}
EOF
    llc-19 -mtriple=amdgcn--amdpal -mcpu=gfx803 -filetype=obj -o ps.o <<'EOF'
define amdgpu_ps void @main(i32 inreg %mask, <2 x float> %ij) {
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float 1.0, float 0.0, float 0.0, float 1.0, i1 true, i1 true)
  ret void
}
EOF
}

# Long runs are cut short, and a window becomes a screenshot.
adapt() {
    case $1 in
    *'gcnsim fuzz'*) sed -E 's/ --count [0-9]+//; s/gcnsim fuzz/& --count 8/' <<<"$1" ;;
    *vkcube) echo "xvfb-run -a -s -noreset env $1 --c 1 --width 64 --height 64" ;;
    *glxgears) echo "xvfb-run -a -s -noreset ${1%glxgears}glxinfo -B" ;;
    *'gcnsim view'*--screenshot*) echo "$1" ;;
    *'gcnsim view'*) echo "$1 --screenshot window.png" ;;
    *) echo "$1" ;;
    esac
}

make_files >/dev/null 2>&1
passed=0 failed=0
while read -r line; do
    status=0
    bash -c "$(adapt "$line")" </dev/null >output 2>&1 || status=$?
    if ((status == 0)) || [[ $status == 1 && $line =~ --inject|gcnsim\ diff ]]; then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        printf 'status %d from: %s\n%s\n' "$status" "$line" "$(tail -n 5 output)"
    fi
done < <(sed -nE 's/ +# .*//; s/^    (\$ )?((seq 4 \| parallel |build\/)?gcnsim .*)/\2/p' \
    "$top"/README.md "$top"/docs/*.md)
echo "$passed passed, $failed failed"
((passed > 0 && failed == 0))
