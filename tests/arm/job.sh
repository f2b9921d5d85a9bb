#!/bin/sh
# In the guest: leaves in /out one frame of a still picture, and what a subscriber heard of it.
set -eu
camstat=$1

modprobe vivid n_devs=1 node_types=1
printf '%s\n' "user root" "listener 1883 127.0.0.1" "allow_anonymous true" > /tmp/broker.conf
mosquitto -d -c /tmp/broker.conf

# A chequerboard, without the clock that vivid draws on it.
set -- --set source.width=320 --set source.height=180 --set source.fps=5 \
    --set source.controls.osd_text_mode=2 --set source.controls.test_pattern=10
"$camstat" analyze "$@" --frames 1 --plane /out/frame.pgm /dev/video0 > /dev/null
"$camstat" run "$@" --set name=arm &
mosquitto_sub -h 127.0.0.1 -t camstat/arm/summary -C 3 -W 1200 > /out/summaries
mosquitto_sub -h 127.0.0.1 -t camstat/arm/info -C 1 -W 60 > /out/info
kill $!
wait $!
