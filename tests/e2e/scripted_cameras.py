"""Network cameras on loopback whose faults a test can choose."""

import base64
import hashlib
import itertools
import re
import socket
import socketserver
import struct
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from cameras import ffmpeg
from harness import free_port, sets

USER, PASSWORD = "viewer", "open sesame"
RTP_PAYLOAD_BYTES = 1200


@dataclass
class Request:
    method: str
    target: str
    headers: dict[str, str]  # with names in small letters
    connection: socket.socket

    def answer(self, status: int, *headers: str, body: bytes | None = b"") -> None:
        """With no `body`, the caller goes on to send a stream."""
        rtsp = "cseq" in self.headers
        lines = [f"{'RTSP' if rtsp else 'HTTP'}/1.0 {status} Whatever", *headers]
        lines += [f"CSeq: {self.headers['cseq']}", "Session: 1"] if rtsp else []
        lines += [] if body is None else [f"Content-Length: {len(body)}"]
        self.connection.sendall("\r\n".join([*lines, "", ""]).encode() + (body or b""))

    def admits(self, offers: Sequence[str]) -> bool:
        """Answers 401 unless the login is right. `offers` are "Basic" or digests' algorithms."""
        given = self.headers.get("authorization", "")
        said = dict(re.findall(r'(\w+)="([^"]*)"', given))

        def md5(*words: str) -> str:
            return hashlib.md5(":".join(words).encode()).hexdigest()

        digest = md5(md5(USER, "cam", PASSWORD), "7", md5(self.method, said.get("uri", "")))
        basic = "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        right = {"MD5": said.get("response") == digest, "Basic": given == basic}
        if not offers or any(right.get(offer) for offer in offers):
            return True
        challenge = 'Digest realm="cam", nonce="7", algorithm='
        asked = ['Basic realm="cam"' if each == "Basic" else challenge + each for each in offers]
        self.answer(401, *(f"WWW-Authenticate: {each}" for each in asked))
        return False


@contextmanager
def serving(handle: Callable[[Request], None], host: str = "127.0.0.1") -> Iterator[str]:
    """Answers HTTP or RTSP, and gives the host and port."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            with suppress(OSError):
                while head := list(itertools.takewhile(bytes.strip, self.rfile)):
                    method, target, version = head[0].decode().split()
                    pairs = (line.decode().partition(":") for line in head[1:])
                    headers = {name.lower(): value.strip() for name, _, value in pairs}
                    handle(Request(method, target, headers, self.connection))
                    if version.startswith("HTTP"):
                        break

    port = free_port()
    with socketserver.ThreadingTCPServer((host, port), Handler, bind_and_activate=False) as server:
        server.daemon_threads = server.allow_reuse_address = True
        server.server_bind()
        server.server_activate()
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"{host}:{port}"
        finally:
            server.shutdown()


def login(folder: Path, password: str = PASSWORD) -> list[str]:
    (folder / "camera.pass").write_text(password)
    return sets(f"source.username={USER}", f"source.password_file={folder}/camera.pass")


def h264_frames(path: Path, *options: str, frames: int, size: str = "64x48") -> list[list[bytes]]:
    """Writes a bare stream, and returns each frame's units."""
    scene = ["-f", "lavfi", "-i", f"testsrc2=size={size}:rate=25", "-frames:v", str(frames)]
    ffmpeg(*scene, "-preset", "ultrafast", "-threads", "1", *options, path)
    result: list[list[bytes]] = [[]]
    for unit in re.split(b"\0?\0\0\1", path.read_bytes())[1:]:
        result[-1].append(unit)
        if unit[0] & 31 in (1, 5):
            result.append([])
    return result[:-1]


def rtp_payloads(unit: bytes) -> Iterator[bytes]:
    if len(unit) <= RTP_PAYLOAD_BYTES:
        yield unit
        return
    for at in range(1, len(unit), RTP_PAYLOAD_BYTES):
        marks = 128 * (at == 1) | 64 * (at + RTP_PAYLOAD_BYTES >= len(unit))
        head = bytes([unit[0] & 224 | 28, marks | unit[0] & 31])
        yield head + unit[at : at + RTP_PAYLOAD_BYTES]


@dataclass
class RtspScript:
    """A handler that plays `frames`. To a request for TCP it "works", "garbles" its answer,
    "refuses", or is "silent"."""

    frames: Sequence[Sequence[bytes]]
    fps: float = 25
    offers: Sequence[str] = ()
    tcp: str = "works"
    lost: Sequence[int] = ()  # the serial numbers of packets that UDP loses
    udp_port: int = 0
    plays: int = 0
    logins: list[str] = field(default_factory=list)

    def __call__(self, request: Request) -> None:
        self.logins += filter(None, [request.headers.get("authorization")])
        if not request.admits(self.offers):
            return
        if request.method == "DESCRIBE":
            description = b"v=0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\n"
            request.answer(200, "Content-Type: application/sdp", body=description)
        elif request.method == "SETUP":
            self.set_up(request)
        else:
            request.answer(200)
        if request.method == "PLAY" and (self.udp_port or self.tcp == "works"):
            self.play(request.connection)

    def set_up(self, request: Request) -> None:
        if ports := re.search(r"client_port=(\d+)-\d+", request.headers["transport"]):
            self.udp_port, own = int(ports[1]), free_port()
            request.answer(200, f"Transport: RTP/AVP;unicast;{ports[0]};server_port={own}-{own}")
        elif self.tcp == "refuses":
            request.answer(400)
        else:
            profile = "RTP/AVP" if self.tcp == "garbles" else "RTP/AVP/TCP"
            request.answer(200, f"Transport: {profile};unicast;interleaved=0-1")

    def play(self, connection: socket.socket) -> None:
        self.plays += 1
        start, serials = time.monotonic(), itertools.count()
        with socket.socket(type=socket.SOCK_DGRAM) as media:
            for number, units in enumerate(self.frames):
                time.sleep(max(0, start + number / self.fps - time.monotonic()))
                for payload in itertools.chain(*map(rtp_payloads, units)):
                    ticks, serial = round(90000 * number / self.fps), next(serials) % 65536
                    packet = struct.pack(">BBHII", 128, 96, serial, ticks, 1) + payload
                    if not self.udp_port:
                        connection.sendall(struct.pack(">cBH", b"$", 0, len(packet)) + packet)
                    elif serial not in self.lost:
                        media.sendto(packet, ("127.0.0.1", self.udp_port))
