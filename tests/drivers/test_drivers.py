"""Mesa's driver, rusticl, gives the numbers that the default one gives."""

import motion_stage
import pytest
from harness import camstat, sets
from painter import walk
from workloads import FAMILIES, WORKLOADS, reading, taught, teaching, write_clip

RUSTICL = {"OCL_ICD_VENDORS": "rusticl.icd", "RUSTICL_ENABLE": "llvmpipe"}


def test_rusticl_gives_the_same_core_numbers(tmp_path):
    arguments = ["analyze", "--points", write_clip(tmp_path, 601, 403), *WORKLOADS["core"]]
    assert camstat(*arguments, env=RUSTICL).reports == camstat(*arguments).reports


@pytest.mark.parametrize("family", FAMILIES)
def test_rusticl_gives_the_same_motion(family):
    video = motion_stage.clip(3, walk((0, -10, 60), (3, 170, 60)))
    arguments = ["analyze", "-", *motion_stage.MOTION_ONLY, *sets(motion_stage.DOOR)]
    reports = camstat(*arguments, *FAMILIES[family], stdin=video, env=RUSTICL).reports
    assert reports[-1]["lines"]["door"]["out"] == 1
    assert reports == camstat(*arguments, stdin=video).reports


def test_rusticl_cuts_the_same_patches(tmp_path):
    clip = write_clip(tmp_path, 601, 403)
    camstat(*teaching(tmp_path / "usual", clip))
    camstat(*teaching(tmp_path / "other", clip), env=RUSTICL)
    assert taught(tmp_path / "other") == taught(tmp_path / "usual")


def test_rusticl_gives_the_same_readings(tmp_path):
    arguments = reading(tmp_path)
    assert camstat(*arguments, env=RUSTICL).reports == camstat(*arguments).reports


def test_program_binaries_are_kept_and_a_damaged_one_is_replaced(tmp_path):
    def run():
        env = RUSTICL | {"CACHE_DIRECTORY": str(tmp_path)}
        return camstat("analyze", "pattern", "--frames", "1", env=env).reports

    def stored():
        return {path: path.stat().st_ino for path in tmp_path.glob("kernels/*.bin")}

    cold = run()
    first = stored()
    assert len(first) >= 4
    assert (run(), stored()) == (cold, first)

    damaged = min(first)
    damaged.write_bytes(damaged.read_bytes()[:-100])
    assert run() == cold
    assert [path for path, inode in stored().items() if inode != first[path]] == [damaged]
