#!/bin/sh
# An action for camstat: sends the event, with its picture if it has one, to a topic of ntfy.
#
# usage: camstat-ntfy URL [TOKEN_FILE]
set -eu

# What curl returns when the server has answered with an error.
refused=22

case $#:${1-} in
    [12]:http://*/?* | [12]:https://*/?*) ;;
    *)
        echo "usage: camstat-ntfy https://ntfy.sh/TOPIC [TOKEN_FILE]" >&2
        exit 64
        ;;
esac
url=$1
token=
if [ $# = 2 ]; then
    token=$(cat -- "$2")
fi
message=${CAMSTAT_CAPTION:-a test}

# The token goes through stdin, where other users cannot see it. Three tries fit an action's default
# timeout.
send() {
    printf '%s' "${token:+Authorization: Bearer $token}" |
        curl --disable --silent --show-error --fail --globoff --max-time 8 --retry 2 \
            --retry-connrefused --output /dev/null --header @- \
            --header "Title: ${CAMSTAT_NAME:-camstat}" "$@" --url "$url"
}

if [ -z "${CAMSTAT_PICTURE-}" ]; then
    send --data-raw "$message"
    exit
fi

status=0
send --data-binary "@$CAMSTAT_PICTURE" --header "Content-Type: image/jpeg" \
    --header "Filename: ${CAMSTAT_NAME:-camstat}.jpg" --header "Message: $message" || status=$?
# A server may allow no attachments, or no more today. The words still go, but it counts as failed.
if [ $status = $refused ]; then
    send --data-raw "$message"
    echo "the server has refused the picture, so only the words were sent" >&2
fi
exit $status
