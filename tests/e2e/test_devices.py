"""Which device measures, beside a stand-in GPU that fails in each way. See fake_gpu.c."""

import re

import pytest
from harness import SMALL_AND_QUICK, camstat, sets

PATTERN = ["pattern", *SMALL_AND_QUICK]
ANALYZE = ["analyze", "--frames=2", *PATTERN]
CHECK = ["check", *PATTERN]
NAMED = sets("opencl.device=gpu")
# A frame is due each 0.2 s, which the real device meets even on a loaded machine.
PACED, SLOW = sets("source.fps=5"), "250"

FAULTS = {
    "locked": ({"LOCKED": "1"}, "may not open the GPU"),
    "rejects": ({"REJECTS": "stats_tile"}, "cannot build cl/stats/tile.cl"),
    "crashes": ({"CRASHES": "1"}, "the kernel compiler ended with signal"),
    "wrong": ({"CUTS": "stats_tile"}, "measures a known frame wrongly: stats.count is 0"),
}


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def gpu(fake_gpu, cache, tmp_path):
    """Makes the environment. The cache takes each name for another GPU, with its own kernels."""

    def make(name="Sound GPU", **faults):
        env = {"LD_PRELOAD": fake_gpu, "FAKE_GPU": name, "CACHE_DIRECTORY": str(cache)}
        faults["LOG"] = str(tmp_path / "builds")
        return env | {f"FAKE_GPU_{fault}": value for fault, value in faults.items()}

    return make


@pytest.fixture
def builds(tmp_path):
    """Gives the builds since it was last called, each as its device, its origin and its options."""

    def take():
        lines = (tmp_path / "builds").read_text().splitlines()
        (tmp_path / "builds").write_text("")
        return [tuple(line.split(" ", 2)) for line in lines]

    return take


def kinds(builds):
    return [build[:2] for build in builds]


def planned_device(result):
    return re.search(r"^# device: (.+), with planes", result.stdout, re.M)[1]


def test_a_sound_gpu_is_taken_at_the_cost_of_one_compile(gpu, builds):
    env = gpu("New GPU")
    result = camstat(*CHECK, *PACED, env=env)
    assert (planned_device(result), result.stderr) == ("New GPU", "")
    compiled, loaded = builds()
    assert kinds([compiled, loaded]) == [("gpu", "source"), ("gpu", "binary")]
    assert compiled[2] == loaded[2] and "-cl-std=CL1.2" in compiled[2]
    assert camstat(*ANALYZE, env=env).reports == camstat(*ANALYZE).reports
    assert builds() == [loaded]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_gpu_gives_way_unless_it_was_named(fault, gpu):
    faults, reason = FAULTS[fault]
    env = gpu(f"GPU that is {fault}", **faults)
    result = camstat(*ANALYZE, env=env)
    assert result.reports == camstat(*ANALYZE).reports
    assert "using the CPU, since" in result.stderr and reason in result.stderr

    refused = camstat(*CHECK, *NAMED, env=env, expect=69)
    assert reason in refused.stderr and "using the CPU" not in refused.stderr


def test_a_failure_is_remembered_until_check_finds_it_mended(gpu, builds):
    broken = gpu("Mended GPU", REJECTS="stats_tile")
    camstat(*ANALYZE, env=broken)
    builds()
    assert "cannot build cl/stats/tile.cl" in camstat(*ANALYZE, env=broken).stderr
    assert kinds(builds()) == [("cpu", "binary")]

    assert planned_device(camstat(*CHECK, *PACED, env=gpu("Mended GPU"))) == "Mended GPU"
    assert camstat(*ANALYZE, env=gpu("Mended GPU")).stderr == ""


def test_a_gpu_that_goes_wrong_after_its_kernels_were_kept_is_found_out(gpu):
    camstat(*ANALYZE, env=gpu())
    for command in ANALYZE, CHECK:
        result = camstat(*command, env=gpu(CUTS="stats_tile", ALONE="1"), expect=69)
        assert "known frame wrongly" in result.stderr


@pytest.mark.parametrize(
    ("setting", "kernel", "answer", "asks_cpu"),
    [
        ("entropy={enabled=true; block=64}", "entropy_tile", "entropy.bits", False),
        ("motion.enabled=true", "classify", "motion's", True),
    ],
    ids=["by plain C", "by the CPU"],
)
def test_the_configurations_own_kernels_are_tested(setting, kernel, answer, asks_cpu, gpu, builds):
    settings = sets("stats.enabled=false", setting)
    result = camstat(*CHECK, *NAMED, *settings, env=gpu(CUTS=kernel), expect=69)
    assert re.search(f"known frame wrongly: .*{answer}", result.stderr)
    assert (("cpu", "source") in kinds(builds())) == asks_cpu


def test_kernels_that_were_spared_the_test_do_not_pass_for_tested(gpu):
    env = gpu("Spared GPU", CUTS="health")
    health = [*CHECK, *NAMED, *sets("stats.enabled=false", "health.enabled=true")]
    camstat(*health, *sets("opencl.self_test=false"), env=env)
    camstat(*health, env=env, expect=69)


def test_a_slow_gpu_gives_way_only_to_a_cpu_that_keeps_up(gpu):
    slow = gpu(DELAY_MS=SLOW)
    result = camstat(*CHECK, *PACED, env=slow)
    assert "Sound GPU cannot keep up with 5 frames a second" in result.stderr
    assert planned_device(result) != "Sound GPU"
    for settings, env in [
        (sets("source.fps=0.1"), slow),
        ([*PACED, *NAMED], slow),
        (PACED, slow | {"FAKE_CPU_DELAY_MS": SLOW}),
    ]:
        assert planned_device(camstat(*CHECK, *settings, env=env)) == "Sound GPU"
    assert camstat(*ANALYZE, *PACED, env=slow).stderr == ""


def test_the_daemon_names_the_device_in_use_through_a_reload(gpu, broker, subscriber, start_daemon):
    cpu = planned_device(camstat(*CHECK, *sets("opencl.device=cpu")))
    settings = [*PATTERN, *PACED, *sets("name=a")]
    daemon = start_daemon(*settings, port=broker.port, env=gpu(DELAY_MS=SLOW))
    daemon.wait_summaries()
    assert daemon.reload()
    status = camstat("status", *sets("name=a"), env=daemon.env).stdout
    assert cpu in status and "Sound GPU" not in status
    daemon.wait_for(lambda: cpu in "".join(subscriber.texts("camstat/a/info")), "the info")
    assert "Sound GPU" not in "".join(subscriber.texts("camstat/a/info"))


@pytest.mark.parametrize("binaries", ["none", "refused"])
def test_a_driver_that_builds_only_from_source_is_enough(binaries, gpu, builds):
    env = gpu(f"GPU with binaries {binaries}", BINARIES=binaries)
    assert camstat(*ANALYZE, *NAMED, env=env).reports == camstat(*ANALYZE).reports
    builds()
    assert "each start compiles them" in camstat(*ANALYZE, *NAMED, env=env).stderr
    assert kinds(builds()) == [("gpu", "source")]


def test_probe_tests_a_gpu_and_shows_all_of_its_drivers_version(gpu):
    shown = camstat("probe", *SMALL_AND_QUICK, env=gpu()).stdout
    assert "compiler 47.11" in shown and "measures the known frame rightly" in shown
    shown = camstat("probe", *SMALL_AND_QUICK, env=gpu(CUTS="stats_tile")).stdout
    assert "cannot be used: Sound GPU measures a known frame wrongly" in shown
    assert "rightly" not in shown and "No usable GPU" in shown


def test_tune_compares_devices(gpu):
    env = gpu(DELAY_MS="100")
    del env["CACHE_DIRECTORY"]  # the usual one has most of the CPU's candidates
    result = camstat("tune", "--seconds=0", *SMALL_AND_QUICK, env=env)
    assert re.search(r"Sound GPU +\d{3,}\.\d+ ms", result.stderr)
    assert 'opencl = { device = "cpu"; ' in result.stdout
