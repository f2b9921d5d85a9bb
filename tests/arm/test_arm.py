import os
import subprocess
from pathlib import Path

import pytest
from harness import CAMSTAT, ROOT, analyze, parse_json


def test_an_arm_guest_publishes_the_numbers_of_this_machine(tmp_path):
    arch = os.environ["CAMSTAT_ARCH"]
    guest = ["tests/rig/guest.sh", "--arch", arch, "--timeout", "3600", "--out", tmp_path]
    program = Path(CAMSTAT).parent / arch / "camstat"
    subprocess.run([*guest, "tests/arm/job.sh", program], cwd=ROOT, check=True)

    assert "cortex" in (tmp_path / "info").read_text()
    (here,) = analyze(tmp_path / "frame.pgm")
    assert (here["width"], here["height"]) == (320, 180) and here["edges"]["count"] > 0
    summaries = [parse_json(line) for line in (tmp_path / "summaries").read_text().splitlines()]
    assert [summary["seq"] - summaries[0]["seq"] for summary in summaries] == [0, 1, 2]
    for summary in summaries:
        for metric in ("stats", "entropy", "edges", "blobs"):
            for field, value in here[metric].items():
                assert summary["mean"][metric][field] == pytest.approx(value), (metric, field)
