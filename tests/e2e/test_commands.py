"""The command line, `check` and `probe`."""

import re

import pytest
from harness import ROOT, STATS_ONLY, camstat, sets

MANUAL = (ROOT / "docs/reference/commands.md").read_text()


def test_version():
    assert re.fullmatch(r"camstat \d+\.\d+\.\d+\n", camstat("--version").stdout)


def test_every_command_and_flag_has_help_and_is_in_the_manual():
    commands = re.findall(r"(?m)^  (\w+) ", camstat("--help").stdout)
    assert {"run", "analyze", "check", "probe", "relearn"} <= set(commands)
    for command in commands:
        flags = re.findall(r"(?m)^  (--[\w-]+)", camstat(command, "--help").stdout)
        assert {"--config", "--set", "--help"} <= set(flags)
        assert f"camstat {command}" in MANUAL
        assert [flag for flag in flags if flag not in MANUAL] == []


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ([], 64, "give a command"),
        (["analyse"], 64, "not a command"),
        (["-c", "a.conf", "check"], 64, "options come after"),
        (["analyze"], 64, "needs INPUT"),
        (["probe", "extra"], 64, "did not expect"),
        (["check", "--sett=a"], 64, "no option --sett"),
        (["check", "-x"], 64, "no option -x"),
        (["check", "-c"], 64, "-c needs a value"),
        (["check", "--set", "name"], 64, "KEY=VALUE"),
        (["analyze", "--frames", "-1", "pattern"], 64, "whole number"),
        (["analyze", "--plane", "/nowhere/out.pgm", "pattern"], 73, "/nowhere/out.pgm"),
        (["check", "-c", "/nowhere.conf"], 78, "/nowhere.conf"),
        (["check", "-c", "/"], 78, "Is a directory"),
        (["check", "-c", "/dev/zero"], 78, "1 MiB"),
        (["check", *sets("mqtt.username=a", "mqtt.password_file=/nowhere")], 78, "/nowhere"),
        (["run", "/nowhere.y4m", *sets("mqtt.enabled=false")], 66, "/nowhere.y4m"),
    ],
)
def test_a_mistake_gets_its_exit_code_and_a_message(arguments, code, message):
    result = camstat(*arguments, expect=code)
    assert message in result.stderr
    assert result.stdout == ""


def test_what_check_prints_is_a_configuration_with_the_same_effect(tmp_path):
    config = tmp_path / "porch.conf"
    config.write_text('source = { path = "/dev/v4l/by-id/absent"; width = 640; height = 480; };')
    printed = camstat("check", "-c", config, *STATS_ONLY).stdout
    assert "640 x 480" in printed
    config.write_text(printed)
    assert camstat("check", "-c", config).stdout == printed


def test_a_launch_shape_that_cannot_run_is_refused_with_no_camera(start_daemon):
    arguments = ["/dev/v4l/by-id/absent", *STATS_ONLY, *sets("stats.work_group=[4096, 4096]")]
    assert "stats.work_group" in camstat("check", *arguments, expect=78).stderr
    daemon = start_daemon(*arguments)
    assert daemon.wait() == 78
    assert "stats.work_group" in daemon.log


def test_with_no_opencl_each_command_says_what_to_install(tmp_path, start_daemon):
    env = {"OCL_ICD_VENDORS": str(tmp_path), "OCL_ICD_FILENAMES": None}
    assert "pocl" in camstat("analyze", "pattern", env=env, expect=69).stderr
    assert "pocl" in camstat("check", env=env, expect=69).stderr
    assert "pocl" in camstat("probe", env=env).stdout
    daemon = start_daemon("pattern", env=env)
    assert daemon.wait() == 69
    assert "pocl" in daemon.log
