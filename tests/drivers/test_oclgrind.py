"""Oclgrind finds no race, bad access or misuse, on the least device that the kernels promise."""

import subprocess

import pytest
from harness import CAMSTAT, camstat, environment
from workloads import FAMILIES, WORKLOADS, reading, taught, teaching, write_clip

OCLGRIND = ["oclgrind", "--data-races", "--check-api"]
OCLGRIND += ["--max-wgsize", "64", "--local-mem-size", "16384"]


def run_cleanly(folder, *arguments):
    run = subprocess.run(
        [*OCLGRIND, CAMSTAT, *arguments],
        capture_output=True,
        text=True,
        env=environment({"CACHE_DIRECTORY": str(folder)}),
    )
    # It exits with 0 even after errors.
    assert (run.returncode, run.stderr[:2000]) == (0, "")
    return run.stdout


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("workload", WORKLOADS)
def test_it_is_clean_and_agrees(workload, family, tmp_path):
    arguments = ["analyze", "--points", write_clip(tmp_path, 75, 37), *WORKLOADS[workload]]
    assert run_cleanly(tmp_path, *arguments, *FAMILIES[family]) == camstat(*arguments).stdout


@pytest.mark.parametrize("family", FAMILIES)
def test_it_cuts_the_same_patches(family, tmp_path):
    clip = write_clip(tmp_path, 75, 37)
    camstat(*teaching(tmp_path / "usual", clip))
    run_cleanly(tmp_path, *teaching(tmp_path / "other", clip), *FAMILIES[family])
    assert taught(tmp_path / "other") == taught(tmp_path / "usual")


@pytest.mark.parametrize("family", FAMILIES)
def test_it_gives_the_same_readings(family, tmp_path):
    arguments = reading(tmp_path)
    usual = camstat(*arguments)
    assert all(report["readings"]["water"] for report in usual.reports)
    assert run_cleanly(tmp_path, *arguments, *FAMILIES[family]) == usual.stdout
