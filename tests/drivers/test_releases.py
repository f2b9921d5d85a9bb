"""The build of Debian $OTHER_RELEASE, on that release's PoCL, gives the reports of this one."""

import os
import re
import subprocess

import motion_stage
import pytest
from harness import ROOT, camstat, parse_json, sets
from painter import walk
from workloads import FAMILIES, WORKLOADS, taught, teaching, write_clip, write_deep_picture

RELEASE = os.environ["OTHER_RELEASE"]


def on_the_other_release(folder, *arguments, stdin=b""):
    enter = [ROOT / "cross/in-debian.sh", "--share", folder, RELEASE]
    program = ROOT / f"build/debian{RELEASE}/camstat"
    done = subprocess.run([*enter, program, *arguments], input=stdin, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


def same_reports(folder, *arguments, stdin=b""):
    arguments = ("analyze", *arguments, *sets("opencl.device=cpu"))
    theirs = on_the_other_release(folder, *arguments, stdin=stdin)
    reports = [parse_json(line) for line in theirs.splitlines()]
    assert reports and reports == camstat(*arguments, stdin=stdin).reports
    return reports


def test_the_other_release_has_another_pocl(tmp_path):
    def version(probe):
        return re.search(r"driver (\d+)", probe)[1]

    assert version(on_the_other_release(tmp_path, "probe")) != version(camstat("probe").stdout)


def test_the_workloads_leave_no_metric_out(tmp_path):
    metrics = set(re.findall(r"(?m)^ +row\((\w+)\)", (ROOT / "src/metric/table.h").read_text()))
    clip = write_clip(tmp_path, 301, 203)
    reported = set()
    for settings in WORKLOADS.values():
        reported |= set(camstat("analyze", clip, *settings).reports[-1])
    assert metrics and metrics <= reported


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("workload", WORKLOADS)
def test_the_reports_are_the_same(workload, family, tmp_path):
    clip = write_clip(tmp_path, 301, 203)
    same_reports(tmp_path, "--points", clip, *WORKLOADS[workload], *FAMILIES[family])


@pytest.mark.parametrize("family", FAMILIES)
def test_a_deep_picture_gives_the_same_report(family, tmp_path):
    same_reports(tmp_path, write_deep_picture(tmp_path), *WORKLOADS["core"], *FAMILIES[family])


@pytest.mark.parametrize("family", FAMILIES)
def test_the_same_crossing_is_counted(family, tmp_path):
    video = motion_stage.clip(3, walk((0, -10, 60), (3, 170, 60)))
    settings = [*motion_stage.MOTION_ONLY, *sets(motion_stage.DOOR), *FAMILIES[family]]
    assert same_reports(tmp_path, "-", *settings, stdin=video)[-1]["lines"]["door"]["out"] == 1


@pytest.mark.parametrize("family", FAMILIES)
def test_the_same_patches_are_cut(family, tmp_path):
    clip = write_clip(tmp_path, 301, 203)
    camstat(*teaching(tmp_path / "here", clip), *FAMILIES[family])
    on_the_other_release(tmp_path, *teaching(tmp_path / "there", clip), *FAMILIES[family])
    assert taught(tmp_path / "there") == taught(tmp_path / "here")
