"""A kill at any point while a state folder of 0.2.0 is taken over loses nothing."""

import itertools
import os
import signal
from contextlib import ExitStack

import pytest
from harness import Broker, Daemon, Subscriber, camstat, free_port, wait_for
from released_state import LAYOUTS, assert_opened_whole, unpack

# Each call that changes what the folder holds.
CALLS = ("link", "rename", "unlink", "pwrite64", "ftruncate")


def is_killed_during_migration(folder, state, call, number):
    """Starts it with no broker, and kills it as one of its threads makes that call that often."""
    names = f"/^{call}(at2?)?$"
    tracer = ["strace", "-D", "-f", "-qq", "-o", folder / "calls", "-e", f"trace={names}"]
    tracer += ["-e", f"inject={names}:signal=KILL:when={number}"]
    daemon = Daemon(folder, *state.arguments, port=free_port(), env=state.env, wrapper=tracer)
    old_files = [state.root / state.name / name for name in ("totals", "announced")]

    def has_migrated():
        return daemon.summaries and not any(path.exists() for path in old_files)

    wait_for(lambda: daemon.process.poll() is not None or has_migrated(), "the migration")
    killed = daemon.process.poll() is not None
    ending = daemon.stop(signal.SIGKILL)
    assert ending == -signal.SIGKILL, daemon.log + (folder / "calls").read_text()[-2000:]
    return killed


@pytest.mark.parametrize("layout", os.environ.get("LAYOUTS", "").split() or LAYOUTS)
def test_a_kill_at_each_point(tmp_path, layout):
    state = unpack(tmp_path, layout)
    camstat("check", *state.arguments, env=state.env)  # so that no compile is killed
    kills = 0
    for call in CALLS:
        for number in itertools.count(1):
            state, folder = unpack(tmp_path, layout), tmp_path / f"{call}-{number}"
            if not is_killed_during_migration(folder / "killed", state, call, number):
                break
            kills += 1
            with ExitStack() as running:
                broker = Broker(folder / "broker")
                running.callback(broker.stop)
                broker.start()
                running.callback((subscriber := Subscriber(broker.port)).stop)
                daemon = Daemon(folder / "next", *state.arguments, port=broker.port, env=state.env)
                running.callback(daemon.stop)
                assert_opened_whole(state, daemon, subscriber)
    print(f"\n{layout}: nothing lost in {kills} kills")
    assert kills > 10
