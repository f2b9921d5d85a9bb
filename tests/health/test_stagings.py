"""Each fault raises its own state alone, in time, and clears; harmless changes raise none."""

import subprocess

import pytest
from harness import CAMSTAT, HEALTH_ONLY, environment, parse_json, y4m_header
from staging import FAULTS, HARMLESS, LEARNED, SCENES, UNDER_CONDITIONS, WITHIN, frames


def analyze(scene, staging, folder):
    command = [CAMSTAT, "analyze", *HEALTH_ONLY, "-"]
    with (
        (folder / "reports").open("w") as out,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=out, env=environment()) as run,
    ):
        run.stdin.write(y4m_header(scene.width, scene.height, scene.fps))
        for frame in frames(scene, staging):
            run.stdin.writelines((b"FRAME\n", frame.data))
    assert run.returncode == 0
    return [parse_json(line) for line in (folder / "reports").read_text().splitlines()]


@pytest.mark.parametrize("staging", FAULTS + HARMLESS + UNDER_CONDITIONS, ids=str)
@pytest.mark.parametrize("scene", SCENES, ids=str)
def test_staging(scene, staging, tmp_path):
    reports = analyze(scene, staging, tmp_path)

    def states(start, end):
        return [report["states"] for report in reports if start <= report["time"] < end]

    learned = states(0, LEARNED)[-1]
    assert (learned["covered"], learned["moved"]) == (0, 0), "the scene was not learned"
    raised = {name for report in reports for name, on in report["states"].items() if on}
    if learned["blurred"] is None:
        # Only this scene is so faint that its fine detail is lost in the noise.
        assert scene.path.stem == "moon" and "gloom" in staging.name
        if staging.state == "blurred":
            assert not raised
            return
    assert raised == {staging.state} - {None}
    if staging.state:
        assert {each[staging.state] for each in states(staging.end - 1, staging.end)} == {1}
        after = states(staging.end + WITHIN, staging.end + WITHIN + 1)
        assert {each[staging.state] for each in after} == {0}
