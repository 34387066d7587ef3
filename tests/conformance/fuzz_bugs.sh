#!/usr/bin/env bash
# Injects each bug of the museum in turn, and prints whether `gcnsim fuzz` finds it within a minute
# of CPU time, reduction included. A bug counts as found if the saved scene makes `gcnsim diff` name
# the bug's own pass, and passes without the bug. It fails unless every bug is found.
#
# Usage: fuzz_bugs.sh [GCNSIM [FIRST_SEED]]
set -euo pipefail

gcnsim=${1:-$(dirname "$0")/../../build/gcnsim}
seed=${2:-1}
readonly cpu_seconds=60
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fuzz() {
    ulimit -t "$cpu_seconds"
    "$gcnsim" fuzz --inject "$1" --seed "$seed" --count 1000000 --threads 1 --folder "$work/$1"
}

shows_bug() {
    local scene=$1 bug=$2 pass=$3
    [[ -f $scene ]] && "$gcnsim" diff "$scene" -o "$work" >/dev/null &&
        [[ $("$gcnsim" diff "$scene" -o "$work" --inject "$bug") == *"first bad pass   $pass,"* ]]
}

TIMEFORMAT='%U %S'
found=0 total=0
echo '| Bug | Pass | Programs tried | CPU seconds | Lines of shader |'
echo '|---|---|---:|---:|---:|'
while read -r bug pass; do
    total=$((total + 1))
    seconds=$({ time (fuzz "$bug" >/dev/null 2>&1 || true); } 2>&1 | awk '{printf "%.1f", $1 + $2}')
    scene=$(echo "$work/$bug"/fuzz-*.amber)
    if shows_bug "$scene" "$bug" "$pass"; then
        found=$((found + 1))
        last=$(basename "$scene" .amber)
        lines=$(sed -n '/^#version/,/^END/p' "$scene" | grep -vc '^END')
        echo "| $bug | $pass | $((${last#fuzz-} - seed + 1)) | $seconds | $lines |"
    else
        echo "| $bug | $pass | not found | $seconds | |"
    fi
done < <("$gcnsim" list bugs | sed -n 's/^\([^ ]*\) (in \(.*\))$/\1 \2/p')
echo "found $found of $total"
((total > 0 && found == total))
