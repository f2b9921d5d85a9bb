"""Fixtures for the MQTT tests, which name this module in `pytest_plugins`."""

import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

import pytest
from harness import Broker, Subscriber
from relay import Relay


@pytest.fixture
def relay(broker: Broker) -> Iterator[Relay]:
    """Stands between a daemon and `broker`."""
    between = Relay(broker.port)
    yield between
    between.stop()


@pytest.fixture
def start_broker(tmp_path: Path) -> Iterator[Callable[[str], tuple[Broker, Subscriber]]]:
    """Starts a mosquitto with these settings, and an anonymous subscriber."""
    with ExitStack() as running:

        def start(settings: str) -> tuple[Broker, Subscriber]:
            server = Broker(tmp_path / "special", settings)
            running.callback(server.stop)
            server.start()
            client = Subscriber(server.port)
            running.callback(client.stop)
            return server, client

        yield start


class World:
    """The resolver and the clock of a daemon that is given `env`: see world_shim.c."""

    def __init__(self, folder: Path) -> None:
        self.file = folder / "world"
        library = folder / "world_shim.so"
        source = Path(__file__).with_name("world_shim.c")
        subprocess.run(
            ["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", library, source], check=True
        )
        self.env = {"LD_PRELOAD": str(library), "WORLD": str(self.file)}

    def set(self, fault: str) -> None:
        (new := self.file.with_suffix(".new")).write_text(fault)
        new.replace(self.file)


@pytest.fixture
def world(tmp_path: Path) -> World:
    return World(tmp_path)
