#!/usr/bin/env bash
# worked.sh BUILD-FOLDER: runs the shell blocks of docs/llvm-miscompiles.md, in a stand-in for a
# checkout of LLVM whose fourth commit brings back a bug of LLVM 15.
set -euo pipefail
page=$PWD/docs/llvm-miscompiles.md
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
PATH=$(realpath "$1"):$folder/bin:$PATH
export GIT_CONFIG_GLOBAL=$folder/gitconfig
cd "$folder"

block() {
    awk -v fence='```' -v kind="$1" '$0 == fence { inside = 0 } inside; $0 == fence kind { inside = 1 }' "$page"
}

mkdir -p bin llvm/build/bin
ln -s /usr/lib/llvm-19/build/utils/lit/lit.py bin/lit
ln -s "$(command -v llvm-reduce-15)" bin/llvm-reduce
cat >bin/ninja <<'END'
#!/bin/sh
ln -sf "$(command -v "llc-$(cat version)")" build/bin/llc
END
chmod +x bin/ninja
cd llvm
git init -q
git config user.name test
git config user.email test@example.com
for version in 22 22 22 15 15; do
    echo $version >version
    git add version
    git commit -q --allow-empty -m "Behave as LLVM $version"
done
git tag good HEAD~4
first_bad=$(git rev-parse HEAD~1)
ninja

block llvm >divide.ll
block sh >../page.sh
bash -e ../page.sh >../log 2>&1 || { cat ../log; exit 1; }
for wanted in 'first bad pass   amdgpu-codegenprepare' 'FAIL: .* divide.ll' "$first_bad is the first bad commit"; do
    grep -q "$wanted" ../log || { cat ../log; echo "missing: $wanted"; exit 1; }
done
grep -q udiv reduced.ll
[[ $(grep -c '^define' reduced.ll) == 1 ]]
