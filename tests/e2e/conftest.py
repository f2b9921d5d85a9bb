"""The fixtures of every end-to-end test."""

import subprocess
from pathlib import Path

import pytest

pytest_plugins = ["part_fixtures"]


def build_library(name: str, folder: Path) -> str:
    library = folder / f"{name}.so"
    source = Path(__file__).with_name(f"{name}.c")
    flags = ["-D_GNU_SOURCE", "-DCL_TARGET_OPENCL_VERSION=120", "-shared", "-fPIC"]
    subprocess.run(["cc", *flags, "-o", library, source], check=True)
    return str(library)


@pytest.fixture(scope="session")
def fake_gpu(tmp_path_factory: pytest.TempPathFactory) -> str:
    """fake_gpu.c as a library for LD_PRELOAD."""
    return build_library("fake_gpu", tmp_path_factory.mktemp("fake_gpu"))


@pytest.fixture(scope="session")
def spy(tmp_path_factory: pytest.TempPathFactory) -> str:
    """spy.c as a library for LD_PRELOAD."""
    return build_library("spy", tmp_path_factory.mktemp("spy"))
