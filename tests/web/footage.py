"""Real footage of a street, and a way to show frames to a daemon."""

import contextlib
import subprocess
import threading
import time

from harness import Daemon

STREET = "/usr/share/doc/opencv-doc/examples/data/vtest.avi"
FRAMES = 200


def read_street() -> list[bytes]:
    """Each frame is a PPM."""
    decode = ["ffmpeg", "-v", "error", "-i", STREET, "-frames", str(FRAMES), "-s", "384x288"]
    frames = subprocess.check_output([*decode, "-f", "image2pipe", "-c:v", "ppm", "-"])
    size = len(frames) // FRAMES
    return [frames[start : start + size] for start in range(0, len(frames), size)]


class Player:
    """Shows a daemon its `frames`, over and over."""

    def __init__(self, daemon: Daemon, frames: list[bytes]) -> None:
        self.frames = frames
        threading.Thread(target=self.play, args=(daemon.process,), daemon=True).start()

    def play(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin
        with contextlib.suppress(OSError, ValueError):
            while True:
                for frame in (playing := self.frames):
                    process.stdin.write(frame)
                    process.stdin.flush()
                    time.sleep(0.1)
                    if playing is not self.frames:
                        break
