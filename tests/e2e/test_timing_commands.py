"""What `bench` and `tune` print. Speed itself belongs to `make bench`."""

import re

from harness import STATS_ONLY, analyze, camstat, sets

SMALL = sets("source.width=128", "source.height=64")


def test_bench_times_each_stage_and_the_frame():
    (figures,) = camstat("bench", "--json", "--seconds", "0", *SMALL).reports
    assert (figures["width"], figures["height"]) == (128, 64)
    assert {"stats", "entropy", "edges", "blobs", "health"} <= set(figures["stages_ms"])
    assert min(*figures["stages_ms"].values(), figures["frame_ms"]) > 0
    assert figures["device"] in camstat("bench", "--seconds", "0", *SMALL).stdout


def test_bench_names_what_is_wrong(tmp_path):
    assert "absent.y4m" in camstat("bench", tmp_path / "absent.y4m", expect=66).stderr
    assert "--seconds" in camstat("bench", "--seconds", "soon", expect=64).stderr


def test_tune_prints_a_configuration_with_the_same_numbers(tmp_path):
    only_stats = sets(*(f"{m}.enabled=false" for m in ("entropy", "edges", "blobs", "health")))
    result = camstat("tune", "--seconds", "0", *SMALL, *only_stats)
    assert "tile kernels on images" in result.stderr
    assert "other numbers" not in result.stderr and "cannot run" not in result.stderr
    assert re.match(r"# For .+ at 128 x 64: [\d.]+ ms a frame", result.stdout)
    winners = re.findall(r'\b(?:kernels|storage) = "(?:tile|strip|image|buffer)";', result.stdout)
    assert len(winners) == 2
    tuned = tmp_path / "tuned.conf"
    tuned.write_text(result.stdout)
    in_effect = camstat("check", "-c", tuned, "pattern", *SMALL, *only_stats).stdout
    assert [setting for setting in winners if setting not in in_effect] == []
    run = ["pattern", "--frames", "2", *SMALL, *only_stats]
    assert analyze("-c", tuned, *run) == analyze(*run)


def test_tune_gives_a_gpus_filters_another_work_group(spy, tmp_path):
    settings = [*SMALL, *STATS_ONLY, *sets("stats.enabled=false")]
    chain = (
        'filters=({type="threshold"; level=0.4; work_group=[3, 1]}, {type="threshold"; level=0})'
    )
    gpu = {"LD_PRELOAD": spy, "SPY_GPU": "1"}
    result = camstat("tune", "--seconds", "0", *settings, *sets(chain), env=gpu)
    assert "work-groups of 16 x 4" in result.stderr and "cannot run" not in result.stderr
    tuned = tmp_path / "tuned.conf"
    tuned.write_text(result.stdout)
    in_effect = camstat("check", "-c", tuned, "pattern", *settings).stdout
    assert re.findall(r"level = ([\d.]+);", in_effect) == ["0.4", "0"]
    # The default shape may be the fastest, and then there is none.
    shapes = re.findall(r"work_group = (.+);", in_effect)
    assert shapes == shapes[:1] * 2 and "[3, 1]" not in shapes


def test_a_work_group_that_slows_a_cpu_is_pointed_out():
    filters = 'zones=({name="a"; filters=({type="threshold"; level=0.5; work_group=[8, 8]})})'
    shapes = sets("opencl.device=cpu", "stats.work_group=[8, 8]", "edges.work_group=8", filters)
    settings = ["pattern", *STATS_ONLY, *shapes]
    for command in (["check"], ["analyze", "--frames=1"]):
        log = camstat(*command, *settings).stderr
        assert re.findall(r"the work_group of (.+) selects", log) == ["stats", "a filter"]
    cure = re.search(r'or set (opencl.kernels) = "(\w+)"', log)
    assert camstat("check", *settings, *sets("=".join(cure.groups()))).stderr == ""
