"""A daemon with its web server on a free loopback port, and a client for it."""

import base64
import http.client
import json
import socket
from dataclasses import dataclass
from email.message import Message
from pathlib import Path
from typing import Any, Self

from harness import Argument, Daemon, Json, free_port, is_listening, parse_json, sets

SMALL_PATTERN = ("pattern", *sets("source.width=320", "source.height=240"))


@dataclass
class Answer:
    status: int
    headers: Message
    body: bytes

    @property
    def json(self) -> Json:
        return parse_json(self.body)


def credentials(password: str) -> dict[str, str]:
    return {"Authorization": "Basic " + base64.b64encode(f"me:{password}".encode()).decode()}


class Client:
    def __init__(self, port: int, password: str = "") -> None:
        self.port = port
        self.headers = credentials(password) if password else {}

    def get(
        self, path: str, method: str = "GET", body: bytes | None = None, **headers: str
    ) -> Answer:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request(method, path, body, self.headers | headers)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()

    def ask(self, command: str, headers: dict[str, str] | None = None, **details: Any) -> Answer:
        body = json.dumps({"command": command, **details}).encode()
        return self.get(
            "/edit", "POST", body, **{"Content-Type": "application/json"} | (headers or {})
        )

    @property
    def setup(self) -> Json:
        setup: Json = self.get("/schema.json").json["setup"]
        return setup

    def names(self, key: str) -> list[str]:
        return [item["name"] for item in self.setup[key]]

    def edit(self, op: str, key: str, **details: Any) -> Answer:
        return self.ask("edit", operations=[{"op": op, "list": key, **details}])

    def save(self, text: str, headers: dict[str, str] | None = None) -> Answer:
        return self.ask("save", headers, text=text, revision=self.setup["revision"])


class Website(Client):
    """Use it in a `with`. The arguments are those of Daemon."""

    def __init__(self, folder: Path, *arguments: Argument, **options: Any) -> None:
        super().__init__(free_port())
        self.url = f"http://127.0.0.1:{self.port}/"
        serving = sets("http.enabled=true", f"http.port={self.port}")
        self.daemon = Daemon(folder, *serving, *arguments, **options)

    def __enter__(self) -> Self:
        self.daemon.wait_for(lambda: is_listening(self.port), "the web server")
        return self

    def __exit__(self, *_: object) -> None:
        assert self.daemon.stop() == 0, self.daemon.log

    def connect(self, *paths: str) -> socket.socket:
        """Asks for each path on one connection, whose window is small, and reads nothing."""
        client = socket.socket()
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        client.settimeout(60)
        client.connect(("127.0.0.1", self.port))
        client.sendall(
            "".join(f"GET {p} HTTP/1.1\r\nHost: localhost\r\n\r\n" for p in paths).encode()
        )
        return client

    def wait_healthy(self) -> None:
        self.daemon.wait_for(lambda: self.get("/healthz").status == 200, "a frame")

    def picture(self, query: str = "") -> bytes:
        """Asks again if a loaded machine brought no frame in time."""

        def attempt() -> bytes | None:
            answer = self.get("/picture.jpg" + query)
            return answer.body if answer.status == 200 else None

        return self.daemon.wait_for(attempt, "a picture")

    def metrics(self) -> dict[str, float]:
        """Each sample, by its name and labels as they are written."""
        lines = self.get("/metrics").body.decode().splitlines()
        samples = (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
        return {series: float(value) for series, value in samples}

    def frames(self) -> int:
        return int(self.get("/update.json").json["frames"])

    def wait_frames(self, more: int) -> None:
        count = self.frames() + more
        self.daemon.wait_for(lambda: self.frames() >= count, f"{more} more frames")


class EditableWebsite(Website):
    """With http.edit, and a password that its client and its `url` give."""

    def __init__(self, folder: Path, *arguments: Argument, **options: Any) -> None:
        folder.mkdir(exist_ok=True)
        (folder / "http.pass").write_text("sesame")
        editing = sets("http.edit=true", f"http.password_file={folder}/http.pass")
        super().__init__(folder, *editing, *arguments, **options)
        self.headers = credentials("sesame")
        self.url = self.url.replace("//", "//me:sesame@")
