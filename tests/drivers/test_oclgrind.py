"""Oclgrind finds no race, bad access or misuse, on the least device that the kernels promise."""

import subprocess

import pytest
from harness import CAMSTAT, camstat, environment
from workloads import FAMILIES, WORKLOADS, write_clip

OCLGRIND = ["oclgrind", "--data-races", "--check-api"]
OCLGRIND += ["--max-wgsize", "64", "--local-mem-size", "16384"]


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("workload", WORKLOADS)
def test_it_is_clean_and_agrees(workload, family, tmp_path):
    arguments = ["analyze", "--points", write_clip(tmp_path, 75, 37), *WORKLOADS[workload]]
    run = subprocess.run(
        [*OCLGRIND, CAMSTAT, *arguments, *FAMILIES[family]],
        capture_output=True,
        text=True,
        env=environment({"CACHE_DIRECTORY": str(tmp_path)}),
    )
    # It exits with 0 even after errors.
    assert (run.returncode, run.stderr[:2000]) == (0, "")
    assert run.stdout == camstat(*arguments).stdout
