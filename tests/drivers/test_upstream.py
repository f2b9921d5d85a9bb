"""The PoCL and the libjpeg-turbo under $UPSTREAM give the numbers that this system's give."""

import os
import subprocess
from pathlib import Path

import pytest
from harness import STATS_ONLY, camstat, sets
from workloads import FAMILIES, WORKLOADS, write_clip

UPSTREAM = Path(os.environ["UPSTREAM"])
POCL = {"OCL_ICD_VENDORS": f"{UPSTREAM}/etc/OpenCL/vendors", "LD_LIBRARY_PATH": f"{UPSTREAM}/lib"}


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("workload", WORKLOADS)
def test_a_newer_pocl_gives_the_same_reports(workload, family, tmp_path):
    clip = write_clip(tmp_path, 301, 203)
    arguments = ["analyze", "--points", clip, *WORKLOADS[workload], *FAMILIES[family]]
    assert camstat(*arguments, env=POCL).reports == camstat(*arguments).reports


@pytest.mark.parametrize("sampling", ["1x1", "2x1", "2x2", "3x1", "4x2", "1x4"])
def test_a_newer_libjpeg_turbo_reads_the_same_colour(sampling, tmp_path):
    """Version 3 tells of unusual chroma sampling in another way."""
    library = UPSTREAM / "lib/libturbojpeg.so.0"
    assert library.exists()
    picture = subprocess.check_output(["cjpeg", "-sample", sampling, write_clip(tmp_path, 96, 64)])
    arguments = ["analyze", "-", *STATS_ONLY, *sets("channel=red")]
    (newer,) = camstat(*arguments, stdin=picture, env={"LD_PRELOAD": str(library)}).reports
    (usual,) = camstat(*arguments, stdin=picture).reports
    assert newer["stats"]["mean"] == pytest.approx(usual["stats"]["mean"], abs=1 / 255)
