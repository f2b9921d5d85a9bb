"""Other drivers give the numbers that the default one gives."""

import os

import pytest
from harness import camstat
from workloads import FAMILIES, WORKLOADS, write_clip

RUSTICL = {"OCL_ICD_VENDORS": "rusticl.icd", "RUSTICL_ENABLE": "llvmpipe"}
DRIVERS = {"rusticl": RUSTICL}
if os.environ.get("OTHER_ICD"):
    DRIVERS["other"] = {"OCL_ICD_VENDORS": os.environ["OTHER_ICD"]}


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("driver", DRIVERS)
def test_the_core_numbers_are_the_same(driver, family, tmp_path):
    arguments = ["analyze", "--points", write_clip(tmp_path, 601, 403), *WORKLOADS["core"]]
    theirs = camstat(*arguments, *FAMILIES[family], env=DRIVERS[driver])
    assert theirs.reports == camstat(*arguments).reports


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
