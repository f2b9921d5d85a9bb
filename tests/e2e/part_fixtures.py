"""Fixtures that start the parts in harness.py, and stop them after each test.

Other folders name this module in `pytest_plugins`.
"""

import itertools
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pytest
from harness import Argument, Broker, Daemon, Subscriber


@pytest.fixture
def broker(tmp_path: Path) -> Iterator[Broker]:
    """A running mosquitto that lets anyone in."""
    server = Broker(tmp_path / "broker")
    server.start()
    yield server
    server.stop()


@pytest.fixture
def subscriber(broker: Broker) -> Iterator[Subscriber]:
    """Hears every topic of `broker`."""
    client = Subscriber(broker.port)
    yield client
    client.stop()


@pytest.fixture
def start_daemon(tmp_path: Path) -> Iterator[Callable[..., Daemon]]:
    """start_daemon("pattern", *sets("name=porch"), port=broker.port): see Daemon."""
    numbers = itertools.count()
    with ExitStack() as running:

        def start(*arguments: Argument, **options: Any) -> Daemon:
            daemon = Daemon(tmp_path / f"daemon{next(numbers)}", *arguments, **options)
            running.callback(daemon.stop)
            return daemon

        yield start
