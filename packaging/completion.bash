# shellcheck shell=bash
# Bash completion for coldcell. The program itself lists the candidates, so they cannot go stale.

_coldcell() {
    mapfile -t COMPREPLY < <("${COMP_WORDS[0]}" --complete "${COMP_WORDS[@]:1:COMP_CWORD}")
}

complete -o default -o bashdefault -F _coldcell coldcell
