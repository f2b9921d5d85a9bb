"""The state folder on a card that fails, is tidied by someone else, or is of an earlier release."""

import os
import random
import shutil
import tarfile
from pathlib import Path

import pytest
from harness import HEALTH_ONLY, camstat, sets, strace, wait_for, write_y4m
from mqtt_support import EVENT, SUMMARY, configure, outbox_files, retained, wait_caught_up
from released_state import LAYOUTS, assert_opened_whole, unpack

pytest_plugins = ["mqtt_fixtures"]

# Root obeys file modes only without these capabilities.
AS_USER = ["setpriv", "--bounding-set=-dac_override,-fowner"] if os.geteuid() == 0 else []


def watching(folder, seed):
    """The arguments for a camera that looks at blocks, which depend on the seed, under noise."""
    blocks, noise = random.Random(seed), random.Random(0)
    levels = [40 + int(170 * blocks.random()) for _ in range(16 * 12)]
    frames = (
        bytes(levels[i // 256 * 16 + i % 64 // 4] + noise.getrandbits(2) for i in range(64 * 48))
        for _ in range(4)
    )
    clip = write_y4m(folder / f"scene{seed}.y4m", 64, 48, frames, fps=20)
    quick = sets("name=porch", "source.loop=true", "mqtt.interval=0.1", "health.learn=0.3")
    return [clip, *HEALTH_ONLY, *quick]


def similarity(daemon):
    return daemon.wait_for(
        lambda: [s for s in daemon.summaries[-1:] if s["max"]["health"]["similarity"] is not None],
        "a comparison",
    )[0]["max"]["health"]["similarity"]


@pytest.fixture
def learned(tmp_path, start_daemon):
    """A stopped daemon that has learned the first scene."""
    daemon = start_daemon(*watching(tmp_path, 1))
    daemon.wait_log("learned the scene")
    daemon.stop()
    return daemon


def make_read_only(folder):
    for path in [folder, *folder.rglob("*")]:
        path.chmod(0o500 if path.is_dir() else 0o400)


@pytest.mark.no_sanitizer("both trace the process")
def test_a_read_error_leaves_the_scene_as_it_is(tmp_path, learned, start_daemon):
    reference = learned.state / "porch/reference"
    before = reference.read_bytes()
    fault = strace(tmp_path / "calls", "-P", reference, "-e", "inject=read:error=EIO:when=1")
    daemon = start_daemon(*watching(tmp_path, 2), env=learned.env, wrapper=fault)
    assert similarity(daemon) < 0.5
    assert "Input/output error" in daemon.log and daemon.stop() == 0
    assert reference.read_bytes() == before and not list(learned.state.rglob("*damaged*"))


def test_a_read_only_folder_still_gives_its_scene(tmp_path, learned, start_daemon):
    make_read_only(learned.state)
    daemon = start_daemon(*watching(tmp_path, 2), env=learned.env, wrapper=AS_USER)
    assert similarity(daemon) < 0.5


@pytest.mark.parametrize("seed", range(3, 7))
def test_other_blocks_on_the_same_grid_are_another_scene(tmp_path, learned, start_daemon, seed):
    assert similarity(start_daemon(*watching(tmp_path, seed), env=learned.env)) < 0.4


def test_a_read_only_folder_still_gives_its_backlog(tmp_path, subscriber, relay, start_daemon):
    relay.fail("cut")
    daemon = start_daemon(*configure(tmp_path), port=relay.port, wrapper=AS_USER)
    daemon.wait_summaries(3)
    daemon.stop()
    make_read_only(daemon.state)
    relay.mend()
    daemon.start()
    wait_caught_up(daemon, subscriber)
    assert subscriber.objects(SUMMARY)[:3] == daemon.summaries[:3]


def test_a_folder_that_vanishes_is_made_again(tmp_path, subscriber, relay, start_daemon):
    relay.fail("cut")
    daemon = start_daemon(*watching(tmp_path, 1), port=relay.port)
    reference = daemon.state / "porch/reference"
    daemon.wait_for(lambda: reference.exists() and outbox_files(daemon), "its files")
    before = reference.read_bytes()
    shutil.rmtree(daemon.state / "porch", ignore_errors=True)
    daemon.wait_log("state is kept there again")
    kept = len(daemon.summaries)
    daemon.wait_for(reference.exists, "the reference")
    assert reference.read_bytes() == before

    asking = ["status", *sets("name=porch")]
    wait_for(lambda: camstat(*asking, env=daemon.env, expect=None).code == 0, "the socket")
    assert start_daemon(*watching(tmp_path, 1), env=daemon.env).wait() == 78
    daemon.wait_summaries(3)
    daemon.stop()
    measured = daemon.summaries[kept:]
    relay.mend()
    daemon.start()
    wait_caught_up(daemon, subscriber)
    assert all(summary in subscriber.objects(SUMMARY) for summary in measured)


def test_a_folder_of_the_first_release_opens_whole(tmp_path, broker, subscriber, start_daemon):
    """0.1.0 wrote it on the first scene, with a rule `old`: first with a broker, then without."""
    with tarfile.open(Path(__file__).with_name("state-0.1.0.tar.gz")) as archive:
        archive.extractall(tmp_path / "old")
    printed = (tmp_path / "old/summaries").read_text().splitlines()
    subscriber.publish("camstat/porch/state/old", "ON", retain=True)
    env = {"STATE_DIRECTORY": str(tmp_path / "old")}
    daemon = start_daemon(*watching(tmp_path, 2), port=broker.port, env=env)
    assert similarity(daemon) < 0.5
    wait_for(lambda: set(printed) <= set(subscriber.texts(SUMMARY)), "the backlog")
    wait_for(lambda: any(e["state"] == "old" for e in subscriber.objects(EVENT)), "its events")
    wait_for(lambda: "camstat/porch/state/old" not in retained(broker.port), "the clearing")
    assert "warning" not in daemon.log.replace("warning: the camera has moved", "")
    daemon.stop()
    assert similarity(start_daemon(*watching(tmp_path, 1), env=env)) > 0.8


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_folder_of_the_second_release_opens_whole(
    tmp_path, broker, subscriber, start_daemon, layout
):
    state = unpack(tmp_path, layout)
    daemon = start_daemon(*state.arguments, port=broker.port, env=state.env)
    assert_opened_whole(state, daemon, subscriber)
    assert "warning" not in daemon.log.replace("warning: the camera has moved", "")
