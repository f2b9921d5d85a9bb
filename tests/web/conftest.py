"""One Chromium for all the tests of a process."""

from collections.abc import Iterator
from typing import Any

import pytest
from browser import start_chromium


@pytest.fixture(scope="session")
def browser() -> Iterator[Any]:
    with start_chromium() as chromium:
        yield chromium
