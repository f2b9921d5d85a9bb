"""Network cameras on loopback. Each shows PICTURE, wants a login, and can be restarted."""

import base64
import ssl
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import numpy as np
from harness import Argument, Subscriber, free_port, is_listening, sets, wait_for
from painter import colour_texture, encode
from PIL import Image

USER = "admin"
PASSWORD = "Zq7 p@:/?#%41+&=[]\\\"'$é!"
SIZE = (320, 180)
PICTURE = colour_texture(SIZE, 1, 20, high=200)
KINDS = ["h264", "h265", "mjpeg", "snapshot"]
ENCODERS = {
    "h264": ["-c:v", "libx264", "-qp", "0"],
    "h265": ["-c:v", "libx265", "-x265-params", "lossless=1:log-level=error"],
}


def ffmpeg(*arguments: Argument) -> None:
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-y", *arguments], check=True)


def jpeg() -> bytes:
    return encode(PICTURE, "JPEG")


class Camera:
    url: str
    still: Path  # a file with the very pixels that it sends

    def __init__(self, folder: Path) -> None:
        self.port = free_port()
        self.password_file = folder / "camera.pass"
        self.password_file.write_text(PASSWORD + "\n")
        self.password_file.chmod(0o644)

    def login(self) -> list[str]:
        return sets(f"source.username={USER}", f"source.password_file={self.password_file}")

    def mean(self) -> float:
        """Of the luma, in full range."""
        if self.still.suffix == ".jpg":
            picture = Image.open(self.still)
            picture.draft("L", None)
            return float(np.mean(picture)) / 255
        pixels = self.still.read_bytes().split(b"FRAME\n", 1)[1]
        luma = np.frombuffer(pixels, np.uint8, SIZE[0] * SIZE[1]).clip(16, 235)
        return float(np.floor((luma - 16.0) * 255 / 219 + 0.5).mean()) / 255

    def start(self) -> None:
        raise NotImplementedError

    def stop(self) -> None:
        raise NotImplementedError


class RtspCamera(Camera):
    def __init__(self, folder: Path, codec: str, tls: tuple[Path, Path] | None = None) -> None:
        super().__init__(folder)
        self.url = f"{'rtsps' if tls else 'rtsp'}://127.0.0.1:{self.port}/clip"
        self.tls = tls or ()
        self.codec, self.still, self.clip = codec, folder / "still.y4m", folder / "clip.mkv"
        PICTURE.save(folder / "still.png")
        ffmpeg("-r", "5", "-i", folder / "still.png", "-pix_fmt", "yuv420p", self.still)
        encoder = [*ENCODERS[codec], "-preset", "ultrafast", "-bf", "0"]
        ffmpeg("-stream_loop", "4", "-i", self.still, *encoder, folder / "second.mkv")
        ffmpeg("-stream_loop", "299", "-i", folder / "second.mkv", "-c", "copy", self.clip)

    def start(self) -> None:
        script = Path(__file__).with_name("rtsp_server.py")
        self.process = subprocess.Popen(
            [sys.executable, script, str(self.port), self.codec, self.clip, USER, *self.tls],
            stdin=subprocess.PIPE,
        )
        assert self.process.stdin
        with self.process.stdin as pipe:
            pipe.write(PASSWORD.encode())
        wait_for(lambda: is_listening(self.port) or self.process.poll(), "the RTSP server")
        assert self.process.returncode is None

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()


class HttpCamera(Camera):
    """With `tls`, a certificate and its key."""

    def __init__(self, folder: Path, kind: str, tls: tuple[Path, Path] | None = None) -> None:
        super().__init__(folder)
        self.url = f"{'https://localhost' if tls else 'http://127.0.0.1'}:{self.port}/{kind}"
        self.tls, self.still = tls, folder / "still.jpg"
        self.still.write_bytes(jpeg())
        self.fetches = 0

    def picture(self) -> bytes:
        return self.still.read_bytes()

    def answer(self, request: BaseHTTPRequestHandler, stopped: threading.Event) -> None:
        login = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        allowed = request.headers["Authorization"] == f"Basic {login}"
        request.send_response(200 if allowed else 401)
        request.send_header("WWW-Authenticate", 'Basic realm="camera"')
        stream = allowed and request.path == "/mjpeg"
        picture = self.picture()
        kind = "multipart/x-mixed-replace; boundary=frame" if stream else "image/jpeg"
        request.send_header("Content-Type", kind)
        request.end_headers()
        self.fetches += allowed
        if allowed and not stream:
            request.wfile.write(picture)
        while stream and not stopped.is_set():
            request.wfile.write(b"\r\n--frame\r\nContent-Type: image/jpeg\r\n\r\n" + picture)
            time.sleep(0.05)
            picture = self.picture()

    def start(self) -> None:
        camera, stopped = self, threading.Event()

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                with suppress(OSError):
                    camera.answer(self, stopped)

            def log_message(self, *_: Any) -> None:
                pass

        self.stopped = stopped
        self.server = ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
        if self.tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*self.tls)
            self.server.socket = context.wrap_socket(self.server.socket, server_side=True)
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self) -> None:
        self.stopped.set()
        self.server.shutdown()
        self.server.server_close()


@contextmanager
def running(folder: Path, kind: str, tls: tuple[Path, Path] | None = None) -> Iterator[Camera]:
    camera = (RtspCamera if kind in ENCODERS else HttpCamera)(folder, kind, tls)
    camera.start()
    try:
        yield camera
    finally:
        camera.stop()


def published_mean(heard: Subscriber) -> float:
    """Waits until the camera is online, and for a new summary."""
    heard.wait_text("camstat/+/camera", "online")
    count = len(heard.texts("camstat/+/summary")) + 1
    return float(heard.wait_objects("camstat/+/summary", count)[-1]["mean"]["stats"]["mean"])


def restart(camera: Camera, heard: Subscriber) -> None:
    camera.stop()
    heard.wait_text("camstat/+/camera", "offline")
    camera.start()


def assert_flat_through_restarts(
    camera: Camera, heard: Subscriber, usage: Callable[[], tuple[int, int]], restarts: int
) -> None:
    """`usage` gives the daemon's KiB and descriptors."""
    published_mean(heard)
    usages = []
    for _ in range(1 + restarts):  # the first touches pages that are then used again
        restart(camera, heard)
        assert abs(published_mean(heard) - camera.mean()) < 1e-6
        usages.append(usage())
    print(f"{camera.url}: (KiB, descriptors) went from {usages[0]} to {usages[-1]}")
    assert usages[-1][0] - usages[0][0] <= 256
    assert usages[-1][1] == usages[0][1]


def children(pid: int) -> list[int]:
    found = subprocess.run(["pgrep", "-P", str(pid)], stdout=subprocess.PIPE, text=True)
    return [int(word) for word in found.stdout.split()]
