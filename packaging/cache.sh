# shellcheck shell=bash
# Sourced by the scripts that download or build something once for every checkout to share.

# shellcheck disable=SC2034 # for the script that sources this
cache=${CAMSTAT_DEV_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/camstat-dev}

# usage: cached FOLDER RECIPE COMMAND...
# Runs COMMAND to fill the emptied FOLDER, unless it has already succeeded for the text RECIPE.
cached() {
    local folder=$1 recipe=$2
    mkdir -p "$(dirname "$folder")"
    (
        flock 9
        [[ -f $folder/.recipe && $(< "$folder/.recipe") == "$recipe" ]] && exit
        echo "Preparing $folder" >&2
        rm -rf "$folder"
        mkdir "$folder"
        ("${@:3}") >&2
        echo "$recipe" > "$folder/.recipe"
    ) 9> "$folder.lock"
}
