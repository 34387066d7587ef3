#!/usr/bin/env bash
# manual_page.sh GCNSIM OUTPUT: makes the man page from the program's own help.
set -euo pipefail
gcnsim=$1

verbatim() {
    echo .nf
    sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/'/\\\\(aq/g" -e 's/^\./\\\&./'
    echo .fi
}

{
    echo ".TH GCNSIM 1 \"\" \"$("$gcnsim" --version)\""
    echo '.SH NAME'
    echo 'gcnsim \- compile shaders for AMD GCN GPUs, and run them on a simulated chip'
    echo '.SH SYNOPSIS'
    "$gcnsim" --help | verbatim
    echo '.SH COMMANDS'
    for command in $("$gcnsim" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\).*/\1/p'); do
        echo ".SS $command"
        "$gcnsim" "$command" --help | verbatim
    done
    echo '.SH SEE ALSO'
    echo 'The manual in share/doc/gcnsim/docs, and the gallery in share/gcnsim/shaders.'
} >"$2"
