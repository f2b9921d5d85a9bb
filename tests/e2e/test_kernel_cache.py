"""The compiler child and the kernel cache, on a machine that is short of disk, memory or luck."""

import os
import re
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import CAMSTAT, SMALL_AND_QUICK, camstat, environment, sets, wait_for

ANALYZE = ["analyze", "--frames=1", "pattern", *SMALL_AND_QUICK]
RETUNED = "opencl = {strip_width = 64};\n"
measures_memory = pytest.mark.no_sanitizer("it takes memory")


def using(cache):
    return {"CACHE_DIRECTORY": str(cache)}


def analyze(cache, *settings, wrapper=(), env=None):
    command = [*wrapper, CAMSTAT, *ANALYZE, *settings]
    env = environment(using(cache) | (env or {}))
    return subprocess.run(command, env=env, capture_output=True, text=True)


def files(cache, pattern="*"):
    return sorted(path for path in cache.rglob(pattern) if path.is_file())


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    cache = tmp_path_factory.mktemp("filled")
    return cache, camstat(*ANALYZE, env=using(cache)).stdout


@pytest.fixture
def report(filled):
    return filled[1]


@pytest.fixture
def cache(filled, tmp_path):
    """A warm cache, in a folder whose name is no pattern."""
    return shutil.copytree(filled[0], tmp_path / "cache[1]")


@pytest.fixture
def config(tmp_path):
    (tmp_path / "camstat.conf").write_text("")
    return tmp_path / "camstat.conf"


@pytest.fixture
def daemon(cache, config, start_daemon):
    started = start_daemon("pattern", "-c", config, *SMALL_AND_QUICK, env=using(cache))
    started.wait_summaries()
    return started


def compiler_of(daemon, cache):
    """The child's number, once it has begun to write."""
    daemon.wait_for(lambda: list(cache.glob("kernels/work/*/*")), "a build directory")
    tasks = Path(f"/proc/{daemon.process.pid}/task")
    (child,) = " ".join(path.read_text() for path in tasks.glob("*/children")).split()
    return int(child)


def on_a_volume_with(free, cache):
    """A wrapper that moves the cache to a private volume, with so many bytes left."""
    if subprocess.run(["unshare", "-Urm", "true"]).returncode:
        pytest.skip("no user namespaces")
    script = f"""cd "$0" && mount -t tmpfs -o size=4m none "$0" && cp -a . "$0" || exit 99
                 cat /dev/zero > "$0/filler" 2> /dev/null; truncate -s -{free} "$0/filler"
                 exec "$@" """
    return ["unshare", "-Urm", "sh", "-c", script, cache]


def flipped(data):
    middle = len(data) // 2
    return data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [
        ("*", lambda data: b""),
        ("*.bin", flipped),
        ("*.so", flipped),
        ("*.so", lambda data: data[: len(data) // 4]),
    ],
    ids=["all emptied", "ours flipped", "theirs flipped", "theirs cut"],
)
def test_damage_costs_a_compile_and_is_mended(pattern, damage, cache, report):
    damaged = {path: damage(path.read_bytes()) for path in files(cache, pattern)}
    for path, data in damaged.items():
        path.write_bytes(data)
    assert analyze(cache).stdout == report
    assert damaged
    for path, data in damaged.items():
        assert path.read_bytes() != data or path.name == "last_accessed"


def test_a_warm_start_needs_no_disk_space(cache, report):
    assert analyze(cache, wrapper=on_a_volume_with(0, cache)).stdout == report


def test_a_warm_start_runs_no_program_and_leaves_no_litter(cache, report, tmp_path):
    before = files(cache)
    trace = ["strace", "-f", "-qq", "-e", "trace=execve", "-o", tmp_path / "trace"]
    # The leak checker cannot work under strace.
    assert analyze(cache, wrapper=trace, env={"LSAN_OPTIONS": "detect_leaks=0"}).stdout == report
    assert (tmp_path / "trace").read_text().count("execve(") == 1
    assert files(cache) == before


@pytest.mark.parametrize("free", ["0", "100K"])
def test_a_compile_on_a_full_disk_says_so(free, cache):
    done = analyze(cache, *sets("opencl.strip_width=64"), wrapper=on_a_volume_with(free, cache))
    assert 64 <= done.returncode <= 78
    assert "is full; free some space" in done.stderr


def test_processes_fill_one_cache_at_once(cache, report, tmp_path):
    empty = tmp_path / "empty"
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda _: analyze(empty).stdout, range(3))) == [report] * 3
    assert [path.relative_to(empty) for path in files(empty)] == [
        path.relative_to(cache) for path in files(cache)
    ]


def test_the_longest_unused_programs_make_room(cache):
    old = files(cache)
    filler = cache / "kernels/filler.bin"
    filler.touch()
    os.truncate(filler, 129 * 2**20)
    for path in old:
        os.utime(path, (0, 0))
    os.utime(filler, (1, 1))
    assert analyze(cache, *sets("opencl.strip_width=64")).returncode == 0
    assert not {filler, *old} & set(files(cache))


def test_a_cleared_cache_is_made_again(daemon, cache, config):
    shutil.rmtree(cache)
    config.write_text("stats = {work_group = [4, 4]};\n")  # on the same device
    assert daemon.reload()
    daemon.wait_summaries()


def test_a_compile_shows_its_progress_and_a_warm_start_says_nothing(daemon, config):
    assert "compiling" not in daemon.log
    config.write_text(RETUNED)
    daemon.process.send_signal(signal.SIGHUP)
    daemon.wait_log("compiling kernels, which are kept")
    daemon.wait_log("compiling kernels: 100%")


def test_a_crash_of_the_compiler_costs_only_that_reload(daemon, cache, config):
    before = files(cache)
    config.write_text(RETUNED)
    daemon.process.send_signal(signal.SIGHUP)
    os.kill(compiler_of(daemon, cache), signal.SIGKILL)
    daemon.wait_log("the kernel compiler ended with signal 9")
    daemon.wait_summaries()
    assert files(cache) == before
    assert daemon.reload()


def test_the_compiler_dies_with_the_daemon_and_the_next_start_sweeps_up(daemon, cache, config):
    before = files(cache)
    config.write_text(RETUNED)
    daemon.process.send_signal(signal.SIGHUP)
    status = Path(f"/proc/{compiler_of(daemon, cache)}/status")
    daemon.stop(signal.SIGKILL)

    def has_ended():
        try:
            return "zombie" in status.read_text()
        except OSError:
            return True

    wait_for(has_ended, "the compiler to die")
    wait_for(lambda: analyze(cache).returncode == 0 and files(cache) == before, "a clean cache", 10)


def kibibytes(daemon, field):
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return int(status.split(field + ":")[1].split()[0])


@measures_memory
def test_a_compile_leaves_the_daemon_no_larger(daemon, config):
    before = daemon.resident_kib()
    config.write_text(RETUNED)
    assert daemon.reload()
    assert daemon.resident_kib() - before < 8000


@measures_memory
def test_a_plan_that_does_not_fit_is_refused_with_its_size(daemon, cache):
    limit = (kibibytes(daemon, "VmSize") + 200_000) * 1024
    large = sets("source.width=4096", "source.height=2160", "keypoints={enabled=true;upscale=true}")
    done = analyze(cache, *large, wrapper=["prlimit", f"--as={limit}"])
    assert done.returncode == 71
    needed, available = map(int, re.findall(r"(\d+) MiB", done.stderr))
    assert needed > available
