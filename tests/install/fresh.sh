#!/usr/bin/env bash
# fresh.sh FOLDER [STEP]...: tries the committed tree as a new user would, in minimal Debian 12
# systems that it makes in the folder. It needs root. MIRROR chooses where Debian comes from.
#
#   build    ./dev demo and ./dev package in a clone
#   deb      the .deb in a second system
#   test     ./dev test in the clone
#   install  cmake --install without SDL2, and then without the clone
set -euo pipefail
top=$(realpath "$(dirname "$0")/../..")
folder=$(realpath -m "${1:?usage: fresh.sh FOLDER [STEP]...}")
steps=("${@:2}")
((${#steps[@]})) || steps=(build deb test install)

MOUNTS='mount -t devpts -o ptmxmode=666 none /dev/pts; mount -t sysfs -o ro none /sys'

# inside SYSTEM: runs the script on standard input there. Its mounts and processes end with it.
inside() {
    local root=$folder/$1
    if [[ ! -d $root ]]; then
        debootstrap --variant=minbase bookworm "$root" ${MIRROR:+"$MIRROR"} </dev/null >/dev/null
    fi
    cp "$top/tests/install/use.sh" "$root/usr/local/bin"
    unshare --pid --kill-child --mount-proc="$root/proc" chroot "$root" \
        env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin HOME=/root DEBIAN_FRONTEND=noninteractive \
        bash -euxo pipefail -c "$MOUNTS; $(cat)" </dev/null
}

step_build() {
    inside builder <<'EOF'
apt-get update -qq
apt-get install -y -qq --no-install-recommends git >/dev/null
rm -rf /origin.git /gcnsim
EOF
    git clone -q --bare --no-local "$top" "$folder/builder/origin.git"
    inside builder <<'EOF'
git clone -q file:///origin.git /gcnsim
cd /gcnsim
./dev demo
./dev package
EOF
}

# Shaders and the viewer need only what the package depends on, and OpenCL what it recommends.
step_deb() {
    inside user <<<'apt-get update -qq'
    cp "$folder"/builder/gcnsim/build/gcnsim_*.deb "$folder/user/gcnsim.deb"
    inside user <<'EOF'
apt-get install -y -qq --no-install-recommends /gcnsim.deb >/dev/null
cd /tmp
gcnsim run /usr/share/gcnsim/shaders/weave.frag
gcnsim view /usr/share/gcnsim/shaders/weave.frag --screenshot window.png
apt-get install -y -qq --no-install-recommends $(dpkg-deb -f /gcnsim.deb Recommends | tr -d ,) \
    clpeak >/dev/null
gcnsim exec --fast -- clpeak --kernel-latency | grep 'launch latency'
apt-get install -y -qq --no-install-recommends clinfo vulkan-tools mesa-vulkan-drivers gcc libc6-dev \
    cmake make pkg-config >/dev/null
use.sh /usr
EOF
}

step_test() {
    inside builder <<<'/gcnsim/dev test'
}

step_install() {
    inside builder <<'EOF'
apt-get remove -y -qq libsdl2-dev libsdl2-ttf-dev >/dev/null
cmake -S /gcnsim -B /gcnsim/build -U '*WINDOW*' | grep 'left out'
cmake --build /gcnsim/build
cmake --install /gcnsim/build --prefix /opt/gcnsim >/dev/null
rm -rf /gcnsim
use.sh /opt/gcnsim
/opt/gcnsim/bin/gcnsim exec --fast -- clpeak --kernel-latency | grep 'launch latency'
(/opt/gcnsim/bin/gcnsim view any.frag 2>&1 || true) | grep SDL2
EOF
}

mkdir -p "$folder"
for step in "${steps[@]}"; do
    "step_$step"
done
echo "Passed: ${steps[*]}."
