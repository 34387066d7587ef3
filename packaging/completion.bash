# shellcheck shell=bash
# Completion for gcnsim. The words come from the program itself; anything else is a file.

_gcnsim_list() {
    "$1" list "$2" 2>/dev/null | sed -n 's/^\([a-z][-a-z0-9]*\).*/\1/p'
}

_gcnsim() {
    local gcnsim=$1 current=$2 previous=$3 words=

    if ((COMP_CWORD == 1)); then
        words=$("$gcnsim" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\).*/\1/p')
    elif [[ $current == -* ]]; then
        words=$("$gcnsim" "${COMP_WORDS[1]}" --help 2>/dev/null |
            sed -n '/^Options:/,/^$/s/^ *\(-., \)\?\(--[-a-z]*\).*/\2/p')
    else
        case $previous in
        list) words='gpus passes bugs' ;;
        --env) words='graphics hsa' ;;
        --gpu) words=$(_gcnsim_list "$gcnsim" gpus) ;;
        --inject) words=$(_gcnsim_list "$gcnsim" bugs) ;;
        --disable | --dump-after) words=$(_gcnsim_list "$gcnsim" passes) ;;
        esac
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _gcnsim gcnsim
