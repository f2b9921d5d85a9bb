"""One Chromium, and one copy of the footage, for all the tests of a process."""

from collections.abc import Iterator
from typing import Any

import pytest
from browser import start_chromium
from footage import read_street


@pytest.fixture(scope="session")
def browser() -> Iterator[Any]:
    with start_chromium() as chromium:
        yield chromium


@pytest.fixture(scope="session")
def street() -> list[bytes]:
    return read_street()
