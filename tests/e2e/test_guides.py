"""The guides' commands run, their configurations load, and the page has the words that they name.

This is the quick check, with no root, service or browser. tests/guides follows each guide whole.
"""

import re
import subprocess
from pathlib import Path

import pytest
from guides import bold_words, scripts
from harness import CAMSTAT, HEALTH_ONLY, ROOT, Daemon, camstat, environment, sets, write_y4m

# Each guide's example, which has the names that its steps on the page make.
EXAMPLES = {
    "door": "door",
    "shop": "doorway",
    "road": "road",
    "meter": "water-meter",
    "stack-light": "signal",
    "backup": "door",
    "fleets": "door",
}
STAND_INS = 'sudo() { "$@"; }; apt() { :; }; systemctl() { :; }\n'


def run(script, folder, env):
    """With `folder` for /etc's parent, and for the working folder."""
    path = f"{Path(CAMSTAT).parent}:{ROOT}/packaging:{environment()['PATH']}"
    script = STAND_INS + script.replace(" /etc", f" {folder}/etc")
    command = ["bash", "-ec", script]
    env = environment({**env, "PATH": path})
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, script + done.stderr


@pytest.mark.parametrize("guide", EXAMPLES)
def test_a_guides_commands_run_beside_its_example(tmp_path, broker, guide):
    settings = tmp_path / "etc/camstat"
    settings.mkdir(parents=True)
    (settings / "mqtt.pass").write_text("a password")
    config = settings / "camstat.conf"
    config.write_text((ROOT / f"config/{EXAMPLES[guide]}.conf").read_text())
    pattern = ["pattern", *HEALTH_ONLY, *sets("source.width=320", "source.height=240")]
    daemon = Daemon(tmp_path, "-c", config, *pattern, *sets("mqtt.interval=0.1"))
    try:
        daemon.wait_summaries()
        for script in scripts(guide):
            script = script.replace('"homeassistant.local";', f'"127.0.0.1"; port = {broker.port};')
            restores = "camstat restore" in script
            if restores:
                assert daemon.stop() == 0
            run(script, tmp_path, daemon.env)
            if restores:
                daemon.start()
                daemon.wait_summaries()
    finally:
        assert daemon.stop() == 0
    for written in settings.glob("*.conf"):
        camstat("check", "-c", written, *pattern, env=daemon.env)


def test_the_commands_for_recordings_run(tmp_path):
    (tmp_path / "recordings").mkdir()
    for part in 1, 2:
        write_y4m(tmp_path / f"recordings/{part}.y4m", 320, 240, [bytes([90]) * 320 * 240] * 40)
    run("".join(scripts("recordings")), tmp_path, {})
    assert all((tmp_path / name).stat().st_size for name in ("line.jpg", "check.mp4"))
    header, _ = (tmp_path / "counts.csv").read_text().splitlines()
    assert "lines.road.in,lines.road.out" in header


def test_the_page_has_the_words_that_the_guides_name():
    page = "".join(path.read_text() for path in (ROOT / "src/web/page").iterdir())
    named = set().union(*map(bold_words, [*EXAMPLES, "recordings"]))
    named = {re.sub(r"^(This is).*", r"\1", words) for words in named} - {"Upgrading"}
    assert len(named) > 20
    assert [words for words in named if words not in page] == []
