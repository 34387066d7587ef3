#!/usr/bin/env bash
# Runs the avx512 host path under Bochs, for hosts that lack it. Test suites must pass there, and
# small frames of the gallery must be the files that this host draws with avx2.
#
# Usage: [SUITES='FOLDER.SUITE...'] [SCENES='FILE...'] avx512.sh [ROOT]
# These Debian packages must be installed, or unpacked in ROOT: bochs bochs-term bochsbios vgabios
# busybox-static genisoimage isolinux syslinux-common, and a kernel (linux-image-*-amd64).
#
# Bochs 2.7's vcvtps2ph rounds wrongly, at every width. So the portable path, which does without
# it, is left out of the build, and suites that check halves against a model would fail.
set -euo pipefail

root=$(realpath "${1:-/}")
cd "$(dirname "$0")/../.."
build=$PWD/build-avx512
cmake -S . -B "$build" -G Ninja --log-level=WARNING -DGCNSIM_TESTS=ON \
    -DGCNSIM_HOST_PATHS='avx2;avx512' >/dev/null
cmake --build "$build" --target gcnsim {sim,semantics,graphics}_tests
suites=${SUITES-$(echo sim.{host_path,mover,block,chain} graphics.{sample,pixel,output})}
read -ra scenes <<<"${SCENES-shaders/julia.frag shaders/knot.amber shaders/shadows.amber}"
kernels=("$root"/boot/vmlinuz-*)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir -p "$work"/{disc,guest/{bin,proc,tmp}}
cp "$root/bin/busybox" "$work/guest/bin"
for program in gcnsim {sim,semantics,graphics}_tests; do
    strip -o "$work/guest/bin/$program" "$build/$program"
    ldd "$build/$program" | grep -o '/[^ ]*' | xargs cp -L --parents -t "$work/guest"
done

# The suites take the best path that the CPU has, so the first check shows that they take avx512.
checks=("gcnsim eval --host avx512 's_nop 0'")
for suite in $suites; do
    checks+=("${suite/./_tests }")
done
for scene in "${scenes[@]}"; do
    name=$(basename "$scene")
    sed 's/SIZE 640 360/SIZE 160 90/' "$scene" >"$work/guest/$name"
    draw=(run "$name" --fast)
    [[ $name == *.amber ]] || draw+=(--size 64x36)
    (cd "$work/guest" && bin/gcnsim "${draw[@]}" --host avx2 -o "$name.png" >/dev/null)
    checks+=("gcnsim ${draw[*]} --host avx512 -o got.png && cmp got.png $name.png")
done
cd "$work"
printf '%s\n' "${checks[@]}" >guest/checks
cat >guest/init <<'END'
#!/bin/busybox sh
/bin/busybox --install -s /bin && export PATH=/bin && mount -t proc proc /proc
while read -r check; do
    if sh -c "$check" >log 2>&1; then echo "passed: $check"; else echo "FAILED: $check"; cat log; fi
done <checks
sleep 1 && poweroff -f
END
(cd guest && chmod +x init && find . | bin/busybox cpio -o -H newc >../disc/initrd)
cp "${kernels[-1]}" disc/linux
cp "$root"/usr/lib/{ISOLINUX/isolinux.bin,syslinux/modules/bios/ldlinux.c32} disc
# Bochs 2.7 misstates the size of compacted XSAVE areas, for which Linux would switch AVX off.
echo 'default linux initrd=initrd console=ttyS0 loglevel=1 mitigations=off' \
    'cryptomgr.notests clearcpuid=xsaves,xsavec,aperfmperf' >disc/isolinux.cfg
"$root/usr/bin/genisoimage" -quiet -o disc.iso -b isolinux.bin -no-emul-boot -boot-load-size 4 \
    -boot-info-table disc

printf '%s\n' 'cpu: model=corei7_skylake_x, ips=200000000' 'megs: 1024' 'display_library: term' \
    "romimage: file=$root/usr/share/bochs/BIOS-bochs-latest" 'sound: driver=dummy' \
    "vgaromimage: file=$root/usr/share/vgabios/vgabios.bin" 'boot: cdrom' \
    'ata0-master: type=cdrom, path=disc.iso, status=inserted' \
    'com1: enabled=1, mode=file, dev=serial' >bochsrc
# Bochs starts in its debugger, and exits with 1 even when the guest powers off.
TERM=vt100 LTDL_LIBRARY_PATH=$root/usr/lib/x86_64-linux-gnu/bochs/plugins timeout --foreground \
    -s KILL 1h "$root/usr/bin/bochs-bin" -q -f bochsrc <<<continue >log 2>&1 || true
cat serial || { cat log && exit 2; }
passed=$(grep -c '^passed: ' serial || true)
echo "passed $passed of ${#checks[@]}"
((passed == ${#checks[@]}))
