// The cameras that tests/rig/capture.sh sets up in a guest.
#pragma once

#include <stdbool.h>

#define VIVID "/dev/video0"
#define VIVID_MULTIPLANAR "/dev/video1"
#define VIVID_METADATA "/dev/video2"
#define LOOPBACK "/dev/video10"

// Sets or presses the control with this title, behind a source's back. Returns its old value.
int guest_control(const char *path, const char *title, int value);
// Plugs all of vivid's cameras in or out.
void guest_plug(bool in);
