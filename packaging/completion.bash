# shellcheck shell=bash
# Bash completion for coldcell. The words come from the program itself, so they cannot go stale.

_coldcell_words() {
    local program=${COMP_WORDS[0]} previous=${COMP_WORDS[COMP_CWORD - 1]} commands command
    commands=$("$program" --help | sed -nE '/^Commands:/,/^$/s/^  ([a-z]+( [a-z]+)?)  .*/\1/p')
    command=$(grep -xF -e "${COMP_WORDS[1]}" -e "${COMP_WORDS[*]:1:2}" <<<"$commands")
    if [ "$COMP_CWORD" = 1 ]; then
        cut -d ' ' -f 1 <<<"$commands" | uniq
    elif [ "$COMP_CWORD" = 2 ] && [ "$command" != "$previous" ]; then
        awk -v first="$previous" '$1 == first { print $2 }' <<<"$commands"
    elif [ "$previous" = --machine ]; then
        "$program" machines | sed -nE 's/^([a-z0-9]+): .*/\1/p'
    elif [[ ${COMP_WORDS[COMP_CWORD]} == -* && -n $command ]]; then
        # shellcheck disable=SC2086  # a command may be two words
        "$program" $command --help | sed -nE 's/^  (-h, )?(--[a-z-]+).*/\2/p'
    fi
}

_coldcell() {
    mapfile -t COMPREPLY < <(compgen -W "$(_coldcell_words)" -- "${COMP_WORDS[COMP_CWORD]}")
}

complete -o default -o bashdefault -F _coldcell coldcell
