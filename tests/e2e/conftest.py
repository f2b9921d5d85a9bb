"""The fixtures of every end-to-end test."""

import subprocess
from pathlib import Path

import pytest

pytest_plugins = ["part_fixtures"]


@pytest.fixture(scope="session")
def spy(tmp_path_factory: pytest.TempPathFactory) -> str:
    """spy.c as a library for LD_PRELOAD."""
    library = tmp_path_factory.mktemp("spy") / "spy.so"
    source = Path(__file__).with_name("spy.c")
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", library, source], check=True)
    return str(library)
