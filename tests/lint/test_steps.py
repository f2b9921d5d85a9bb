"""No step of CI hides a later one, or its own failure."""

import subprocess
from pathlib import Path

STEPS = Path(__file__).parents[2] / ".ci/steps.sh"


def run_steps(folder, script):
    command = ["bash", "-euc", f'. "$0"; {script}; report_steps', STEPS]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_every_step_runs_and_the_failures_come_last(tmp_path):
    done = run_steps(tmp_path, "step test 1 = 2; step test 3 = 4 & wait; step touch later")
    assert done.returncode == 1 and (tmp_path / "later").exists()
    failures = done.stdout.split("in all\n\n")[1].splitlines()
    assert [line.split(" s  ")[1] for line in failures] == ["test 1 = 2", "test 3 = 4"]


def test_steps_that_pass_are_a_success(tmp_path):
    assert run_steps(tmp_path, "step true").returncode == 0
