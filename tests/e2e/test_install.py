"""What `make install` and `make demo` give a user."""

import http.client
import itertools
import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from harness import CAMSTAT, ROOT, camstat, environment, write_y4m
from website import credentials

BUILD = Path(CAMSTAT).parent


def run(*command, **options):
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, **options)


def make(*arguments):
    # -o: the binary under test is never rebuilt.
    command = ["make", f"BUILD={BUILD}", "-o", CAMSTAT, *arguments]
    done = run(*command, env=environment({"MAKEFLAGS": None}))
    assert done.returncode == 0, done.stderr


def complete(*words):
    script = '. packaging/camstat.bash; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); '
    script += '_camstat "$1" "${!#}"; echo "${COMPREPLY[@]}"'
    return run("bash", "-c", script, "bash", CAMSTAT, *words).stdout.split()


def test_install_follows_the_prefix_and_never_touches_a_configuration(tmp_path):
    stage = tmp_path / "a stage"
    places = [f"DESTDIR={stage}", "PREFIX=/opt/cam"]
    make("install", *places)
    prefix = stage / "opt/cam"
    assert os.access(prefix / "bin/camstat", os.X_OK)
    assert os.access(prefix / "bin/camstat-ntfy", os.X_OK)
    assert os.access(prefix / "bin/camstat-detect", os.X_OK)
    unit = (prefix / "lib/systemd/system/camstat@.service").read_text()
    assert "ExecStart=/opt/cam/bin/camstat run $OPTIONS -c /opt/cam/etc/camstat/%i.conf\n" in unit
    assert (prefix / "share/doc/camstat/docs/guide/install.md").is_file()
    assert not (prefix / "share/doc/camstat/docs/tools").exists()

    config = prefix / "etc/camstat/camstat.conf"
    config.write_text("# mine\n")
    make("install", *places)
    make("uninstall", *places)
    assert [path for path in stage.rglob("*") if path.is_file()] == [config]
    assert config.read_text() == "# mine\n"


def test_a_missing_library_is_named_with_its_cure(tmp_path):
    hidden = environment({"MAKEFLAGS": None, "PKG_CONFIG_LIBDIR": str(tmp_path)})
    done = run("make", f"BUILD={tmp_path}", env=hidden)
    assert done.returncode != 0
    assert re.search(r"cannot find .*libmosquitto.*make packages.*libmosquitto-dev", done.stderr)


@pytest.mark.parametrize(
    ("version", "warning"),
    [("58.76.100", "FFmpeg 5 or later, and libavformat 58.76.100 is older"), ("61.7.100", None)],
)
def test_the_build_says_when_ffmpeg_is_too_old(tmp_path, version, warning):
    """libavformat 58 is that of FFmpeg 4.4."""
    (tmp_path / "libavformat.pc").write_text(f"Name: a\nDescription: a\nVersion: {version}\n")
    found = environment({"MAKEFLAGS": None, "PKG_CONFIG_PATH": str(tmp_path)})
    for goal in ("all", "install"):
        plan = run("make", "--dry-run", f"BUILD={tmp_path}", goal, env=found).stdout
        assert (f"-o {tmp_path}/camstat-video" in plan) == (warning is None)
        assert ("camstat-video is left out" in plan) == (warning is not None)
        assert warning is None or warning in plan


@pytest.mark.parametrize(
    ("host", "variables", "planned"),
    [
        ("12", [], "deb.sh build 1.0+deb12 "),
        ("13", ["RELEASE=13"], "deb.sh build 1.0+deb13 "),
        ("12", ["RELEASE=13"], "in-debian.sh 13 "),
        ("13", ["RELEASE=12", "ARCH=armhf"], "in-debian.sh 12 "),
        ("ubuntu24.04", [], "deb.sh build 1.0+ubuntu24.04 "),
        ("ubuntu24.04", ["ARCH=armhf"], "in-debian.sh 13 "),
    ],
)
def test_a_package_is_built_by_the_tools_of_its_release(host, variables, planned):
    command = ["make", "--dry-run", "deb", "BUILD=build", "VERSION=1.0", f"HOST_RELEASE={host}"]
    assert planned in run(*command, *variables, env=environment({"MAKEFLAGS": None})).stdout


def test_the_two_units_differ_only_in_the_instance():
    template = (ROOT / "systemd/camstat@.service").read_text()
    for instance, single in {"%i.conf": "camstat.conf", "@%i": "", " (%i)": ""}.items():
        template = template.replace(instance, single)
    assert template == (ROOT / "systemd/camstat.service").read_text()


def test_completion_and_the_man_page_know_every_command_and_option():
    commands = [word for word in complete("") if not word.startswith("-")]
    assert {"run", "analyze", "check", "probe", "relearn"} <= set(commands)
    assert complete("analyze", "--p") == ["--plane", "--points"]
    manual = (ROOT / "packaging/camstat.1").read_text().replace("\\-", "-")
    for command in commands:
        assert re.search(rf"^\.B[IR]? {command}\b", manual, re.MULTILINE), command
        for option in complete(command, "--"):
            assert option in manual, option


@pytest.mark.parametrize("board", ["rockchip", "qualcomm", "raspberry-pi", "rtsp"])
def test_a_board_example_is_valid(board):
    checked = camstat("check", "-c", ROOT / f"config/{board}.conf", "--set", "opencl.device=auto")
    assert "The plan for" in checked.stdout


def test_the_demo_shows_the_status_of_a_file(tmp_path):
    clip = write_y4m(tmp_path / "my clip.y4m", 32, 32, [bytes([51] * 1024)] * 3)
    done = run("packaging/demo.sh", CAMSTAT, "1", clip)
    assert done.returncode == 0, done.stderr
    row = re.search(r"^\d\d:\d\d:\d\d .*", done.stdout, re.MULTILINE)[0].split()
    assert (row[1], row[4], row[6]) == ("up", "up", "0.200")


def test_with_no_camera_the_demo_has_a_count_a_class_and_a_reading_to_edit():
    command = ["packaging/demo.sh", CAMSTAT, ""]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as demo:
        try:
            address = next(line.strip() for line in demo.stdout if "http://" in line)
            password, port = re.fullmatch(
                r"http://demo:(\w+)@127\.0\.0\.1:(\d+)/", address
            ).groups()
            client = http.client.HTTPConnection("127.0.0.1", port)
            client.request("GET", "/schema.json", headers=credentials(password))
            assert json.load(client.getresponse())["editable"]
            shown = "".join(itertools.takewhile(lambda line: "Ctrl-C" not in line, demo.stdout))
            assert demo.poll() is None
            assert re.search(r" in +out +garage +temperature ", shown)
            assert re.search(r" \d{4} +\d{4} +(open|closed) +2\d(\.\d)? ", shown), shown
            assert len(re.findall(r"(?m)^\d{4}-\d\d-\d\d +\d{3} +\d{3}$", shown)) >= 7, shown
        finally:
            demo.terminate()


def test_the_demo_names_a_missing_file(tmp_path):
    done = run("packaging/demo.sh", CAMSTAT, "1", tmp_path / "absent.y4m")
    assert done.returncode == 66 and "absent.y4m" in done.stderr
