"""In CI a test fails where it would otherwise be skipped."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).parents[1]
WAYS_TO_SKIP = {
    "call": "def test(): pytest.skip('absent')",
    "marker": "@pytest.mark.skipif(True, reason='absent')\ndef test(): pass",
    "module": "pytest.importorskip('absent')",
    "expected_failure": "@pytest.mark.xfail\ndef test(): assert False",
}


def run_pytest(folder, modules, **variables):
    """Returns the exit code and the last line, which counts the outcomes."""
    for name in ("conftest.py", "pytest.ini"):
        shutil.copy(TESTS / name, folder)
    (folder / "suite").mkdir()
    for name, code in modules.items():
        (folder / f"suite/test_{name}.py").write_text(f"import pytest\n{code}\n")
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    command += ["--continue-on-collection-errors", folder / "suite"]
    environment = {"PATH": os.environ["PATH"], "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", **variables}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    return done.returncode, done.stdout.splitlines()[-1].split(" in ")[0]


def test_every_kind_of_skip_fails_in_ci(tmp_path):
    assert run_pytest(tmp_path, WAYS_TO_SKIP, CI="true") == (1, "2 failed, 2 errors")


def test_a_developer_may_skip(tmp_path):
    assert run_pytest(tmp_path, WAYS_TO_SKIP) == (0, "3 skipped, 1 xfailed")


@pytest.mark.parametrize(
    ("variables", "outcomes"),
    [
        ({}, "2 passed, 1 deselected"),
        ({"CAMSTAT_SANITIZER": "asan"}, "1 passed, 2 deselected"),
        ({"CAMSTAT_DATA": "/data"}, "3 passed"),
    ],
)
def test_markers_select_tests(tmp_path, variables, outcomes):
    modules = {
        "plain": "def test(): pass",
        "traced": "@pytest.mark.no_sanitizer('it traces')\ndef test(): pass",
        "data": "@pytest.mark.outside_data\ndef test(): pass",
    }
    assert run_pytest(tmp_path, modules, CI="true", **variables) == (0, outcomes)
