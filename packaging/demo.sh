#!/bin/bash
# Runs the daemon with a private broker and its page, open for editing, and shows its answers.
# usage: demo.sh PROGRAM SECONDS [SOURCE]      With no SECONDS, it shows 5 s and runs until Ctrl-C.
set -euo pipefail
PATH=$PATH:/usr/sbin

camstat=$1 seconds=$2 source=${3:-}
here=$(dirname "$0")
[[ $seconds =~ ^[0-9]*$ ]] || { echo "DURATION is a whole number of seconds" >&2 && exit 64; }

scratch=$(mktemp -d)
children=()
# Youngest first, so that the daemon leaves before its broker.
finish() {
    for ((i = ${#children[@]} - 1; i >= 0; i--)); do
        kill "${children[i]}" 2> /dev/null || true
        wait "${children[i]}" || true
    done
    rm -rf "$scratch"
}
trap finish EXIT
trap exit INT TERM

in_use() {
    grep -qs "^ *[0-9]*: [0-9A-F]*:$(printf %04X "$1") " /proc/net/tcp /proc/net/tcp6
}

# Below the range from which the kernel picks ports for connections.
free_port() {
    local port
    while port=$((20000 + RANDOM % 10000)) && in_use "$port"; do :; done
    echo "$port"
}

# usage: serve PORT COMMAND...      Starts it, and returns once it listens.
serve() {
    "${@:2}" &
    children+=($!)
    until in_use "$1"; do
        kill -0 $! 2> /dev/null || { echo "The demo cannot go on without $2." >&2 && exit 1; }
        sleep 0.1
    done
}

first_camera() {
    "$camstat" probe | awk '$1 ~ /^\/dev\/video/ { node = $1; sub(/:$/, "", node) }
        $1 == "unusable" { node = "" } $1 == "format" && node && !found++ { print node }'
}

gives_a_frame() {
    "$camstat" analyze --frames 1 -- "$1" > /dev/null
}

echo "Starting. The first time takes a while: the kernels are compiled for this machine."
if [[ -z $source ]]; then
    source=$(first_camera)
    [[ -n $source ]] && gives_a_frame "$source" || source=
fi
if [[ -n $source ]]; then
    gives_a_frame "$source"
    watched=(--set source.loop=true -- "$source")
else
    echo "There is no camera to use, so this is a drawn street, with a made-up week behind it."
    watched=(--set "source.command=[\"/usr/bin/python3\", \"$here/demo/street.py\"]")
fi

broker_port=$(free_port)
printf '%s\n' "listener $broker_port 127.0.0.1" "allow_anonymous true" "log_type error" \
    > "$scratch/mosquitto.conf"
serve "$broker_port" mosquitto -c "$scratch/mosquitto.conf"

page_port=$(free_port)
password=$(od -An -N6 -tx1 /dev/urandom | tr -d ' ')
echo "$password" > "$scratch/http.pass"
cat > "$scratch/demo.conf" << END
name = "demo";
mqtt = { host = "127.0.0.1"; port = $broker_port; };
http = { enabled = true; port = $page_port; edit = true; password_file = "http.pass"; };
END
export STATE_DIRECTORY=$scratch
if [[ -z $source ]]; then
    PYTHONPATH=$here/../tests/e2e /usr/bin/python3 -B "$here/demo/prepare.py" "$camstat" \
        "$scratch/demo.conf"
fi
serve "$page_port" "$camstat" run -c "$scratch/demo.conf" "${watched[@]}"
daemon=$!

# Once the broker has had a summary, all is at work. A slow board may compile for many minutes.
subscriber=(mosquitto_sub -h 127.0.0.1 -p "$broker_port")
until "${subscriber[@]}" -t camstat/demo/summary -C 1 -W 5 &> /dev/null; do
    kill -0 "$daemon"
    sleep 0.2
done
cat << END

Draw zones and lines, teach it and make rules at

    http://demo:$password@127.0.0.1:$page_port/

and hear its answers with

    ${subscriber[*]} -v -t 'camstat/demo/event'

END
echo '$ camstat status 1'
# It ends with status 124 when the time is up.
timeout --foreground "${seconds:-5}" "$camstat" status -c "$scratch/demo.conf" 1 || (($? == 124))
kill -0 "$daemon"
if [[ -z $source ]]; then
    printf '\n%s\n' '$ camstat history --by day --from 7d lines'
    "$camstat" history -c "$scratch/demo.conf" --by day --from 7d lines
fi
if [[ -z $seconds ]]; then
    echo "Ctrl-C ends the demo. It keeps nothing, so export from the page what you want to keep."
    wait "$daemon"
fi
