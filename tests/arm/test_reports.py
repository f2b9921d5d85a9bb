"""The cross build for $CAMSTAT_ARCH, on its own PoCL under qemu, gives this machine's reports.

A kernel has code of its own for NEON, and a compiler's fault may show on only one processor.
"""

import os
import subprocess
from pathlib import Path

import pytest
from harness import CAMSTAT, ROOT, camstat
from workloads import WORKLOADS, reading, taught, teaching, write_clip

ARCH = os.environ["CAMSTAT_ARCH"]


def emulated(*arguments):
    command = [ROOT / "cross/run.sh", ARCH, Path(CAMSTAT).parent / ARCH / "camstat", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_same_patches_are_cut(tmp_path):
    clip = write_clip(tmp_path, 301, 203)
    camstat(*teaching(tmp_path / "here", clip))
    emulated(*teaching(tmp_path / "there", clip))
    assert taught(tmp_path / "there") == taught(tmp_path / "here")


def test_the_readings_are_the_same(tmp_path):
    arguments = reading(tmp_path)
    assert emulated(*arguments) == camstat(*arguments).stdout


@pytest.mark.parametrize("workload", WORKLOADS)
def test_the_reports_are_the_same(workload, tmp_path):
    arguments = ["analyze", "--points", write_clip(tmp_path, 301, 203), *WORKLOADS[workload]]
    assert emulated(*arguments) == camstat(*arguments).stdout


def test_a_cpu_with_no_neon_gives_the_same_reports(tmp_path, monkeypatch):
    """Only armhf can lack it. Elsewhere this checks motion beside the core metrics."""
    monkeypatch.setenv("ARMHF_CPU", "cortex-a7,neon=off")
    arguments = ["analyze", write_clip(tmp_path, 301, 203), "--set=motion.enabled=true"]
    assert emulated(*arguments) == camstat(*arguments).stdout
