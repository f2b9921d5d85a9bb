#!/bin/bash
# In a guest: loads the cameras of tests/support/guest_camera.h, and runs each command given.
set -euo pipefail
modprobe vivid n_devs=2 multiplanar=1,2 node_types=0x1,0x20001
modprobe v4l2loopback video_nr=10 exclusive_caps=1 max_buffers=4
status=0
for command in "$@"; do
    bash -c "$command" || status=1
done
exit $status
