# shellcheck shell=bash
# Completion for camstat. Commands and options come from the program's own --help.

_camstat() {
    local program=$1 word=$2 choices=
    if ((COMP_CWORD == 1)); then
        choices="--help --version $("$program" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')"
    elif [[ $word == -* ]]; then
        choices=$("$program" "${COMP_WORDS[1]}" --help 2> /dev/null | grep -oE -- '--[a-z-]+')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word" | sort -u)
}

complete -o default -F _camstat camstat
