"""What the tests of alerts share: a camera whose frames the test gives, and an ntfy on loopback."""

import io
import threading
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, HTTPServer

from harness import Daemon, Subscriber
from PIL import Image

Colour = tuple[int, int, int]
SIZE = (128, 96)
DIM: Colour = (40, 40, 40)
# All are bright enough for the rule LAMP.
PINK: Colour = (240, 130, 130)
MINT: Colour = (130, 240, 130)
SKY: Colour = (130, 130, 240)
COLOURS = (DIM, PINK, MINT, SKY)


def show(daemon: Daemon, *colours: Colour) -> None:
    """Gives a daemon that reads stdin a frame of each colour, once it has measured the last."""

    def show_one(colour: Colour) -> None:
        count = len(daemon.summaries)
        daemon.feed(b"P6 %d %d 255\n" % SIZE + Image.new("RGB", SIZE, colour).tobytes())
        daemon.wait_for(lambda: len(daemon.summaries) > count, "the frame")

    for colour in colours:
        show_one(colour)


def colour_of(jpeg: bytes) -> Colour | None:
    """Which of the colours a picture has, at a place where nothing is marked."""
    pixel = Image.open(io.BytesIO(jpeg)).convert("RGB").getpixel((96, 40))
    near = (c for c in COLOURS if all(abs(a - b) < 8 for a, b in zip(c, pixel, strict=True)))
    return next(near, None)


def story(subscriber: Subscriber, state: str = "lamp") -> list[Colour | str | None]:
    """In the order of their arrival: each picture's colour, and each word of an alarm."""
    told: list[Colour | str | None] = []
    for message in list(subscriber.messages):
        topic = message.topic.split("/", 2)[-1]
        if topic == "snapshot":
            told.append(colour_of(message.payload))
        elif topic in ("alarm", "event") and f'"{state}","value":1'.encode() in message.payload:
            told.append(topic)
        elif topic == f"state/{state}" and message.payload == b"ON":
            told.append("ON")
    return told


@dataclass
class Publication:
    path: str
    headers: Message
    body: bytes


class Ntfy(HTTPServer):
    """Takes messages as ntfy does. The topic "plain" refuses attachments."""

    def __init__(self) -> None:
        self.publications: list[Publication] = []
        super().__init__(("127.0.0.1", 0), NtfyHandler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class NtfyHandler(BaseHTTPRequestHandler):
    server: Ntfy

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        refused = self.path == "/plain" and "Filename" in self.headers
        if not refused:
            self.server.publications.append(Publication(self.path, self.headers, body))
        self.send_response(400 if refused else 200)
        self.end_headers()
