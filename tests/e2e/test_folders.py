"""Which folder is a camera's, as its name, source and surroundings change."""

import os
from pathlib import Path

import pytest
from harness import STATS_ONLY, camstat, parse_json, sets, write_y4m
from website import EditableWebsite, Website
from yard import ppm, yard

QUICK = (*STATS_ONLY, *sets("source.loop=true", "source.fps=20", "mqtt.interval=0.1"))
SMALL = sets("source.width=64", "source.height=48")
ZONE = {"name": "drawn", "polygon": [[0, 0], [0.5, 0], [0.5, 1]]}


def configure(folder, text):
    (folder / "cam.conf").write_text(text)
    return "-c", folder / "cam.conf"


def grey_clip(path, level=100):
    return write_y4m(path, 64, 48, [bytes([level]) * 3072] * 2, fps=20)


def draw(folder, *arguments, **options):
    with EditableWebsite(folder, *QUICK, *arguments, **options) as site:
        assert site.edit("add", "zones", item=ZONE).status == 200


def is_measured(daemon):
    return "drawn" in daemon.wait_summaries()[-1]["mean"].get("zones", {})


def camera_folders(state):
    return sorted(path.name for path in state.iterdir())


def test_zones_stay_when_editing_is_switched_off(tmp_path):
    config = configure(tmp_path, 'source = { path = "pattern"; };')
    draw(tmp_path, *config, *SMALL)
    with Website(tmp_path, *QUICK, *config, *SMALL) as site:
        assert is_measured(site.daemon)
        assert site.daemon.reload() and is_measured(site.daemon)


@pytest.mark.parametrize("operand", [[], ["pattern"]], ids=["configured", "operand"])
def test_zones_and_the_name_stay_under_a_new_host_name(tmp_path, operand):
    def on_host(name):
        return ["unshare", "-Uru", "sh", "-c", f'hostname {name} && exec "$@"', "sh"]

    arguments = [*operand, *configure(tmp_path, 'source = { path = "pattern"; };'), *SMALL]
    draw(tmp_path, *arguments, wrapper=on_host("shed"))
    (name,) = camera_folders(tmp_path / "state")
    assert name.startswith("shed-")
    with Website(tmp_path, *QUICK, *arguments, wrapper=on_host("barn")) as site:
        assert is_measured(site.daemon)
        assert site.daemon.reload() and is_measured(site.daemon)
    assert camera_folders(tmp_path / "state") == [name]


@pytest.mark.parametrize("how", ["reload", "restart"])
def test_zones_follow_a_new_name_and_then_a_new_source(tmp_path, how):
    grey_clip(tmp_path / "first.y4m"), grey_clip(tmp_path / "second.y4m")
    config = configure(tmp_path, 'source = { path = "first.y4m"; };')
    draw(tmp_path, *config)
    with Website(tmp_path, *QUICK, *config) as site:
        for source in "first", "second":
            configure(tmp_path, f'name = "porch"; source = {{ path = "{source}.y4m"; }};')
            if how == "reload":
                assert site.daemon.reload()
            else:
                site.daemon.stop()
                site.daemon.start()
            assert is_measured(site.daemon)
    assert camera_folders(tmp_path / "state") == ["porch"]


def test_two_sources_on_one_configuration_are_two_cameras(tmp_path):
    clips = [grey_clip(tmp_path / f"{name}.y4m") for name in ("first", "second")]
    config = configure(tmp_path, "")
    draw(tmp_path, clips[0], *config)
    for clip, has_zone in (clips[1], False), (clips[0], True):
        with Website(tmp_path, clip, *QUICK, *config) as site:
            assert is_measured(site.daemon) == has_zone


def test_what_is_taught_before_the_source_is_set_is_used(tmp_path, start_daemon):
    setup = (
        'zones = ({ name = "left"; polygon = ((0.1, 0.2), (0.4, 0.2), (0.4, 0.8), (0.1, 0.8)); });'
        'classifiers = ({ name = "doors"; zones = ["*"]; classes = ["open", "shut"]; delay = 0; });'
    )
    config, env = configure(tmp_path, setup), {"STATE_DIRECTORY": str(tmp_path / "state")}
    for shows in "open", "shut":
        (picture := tmp_path / f"{shows}.ppm").write_bytes(ppm(yard(left=shows)))
        camstat("teach", *config, "left", shows, picture, env=env)
    configure(tmp_path, setup + 'source = { path = "open.ppm"; };')
    daemon = start_daemon(*config, *QUICK, env=env)
    daemon.wait_for(lambda: daemon.wait_summaries()[-1]["classes"]["left"] == "open", "the class")
    assert len(camera_folders(tmp_path / "state")) == 1


def test_status_names_the_running_cameras_if_it_finds_none(tmp_path, start_daemon):
    env = {"STATE_DIRECTORY": str(tmp_path / "state")}
    for name in "porch", "yard":
        start_daemon("pattern", *QUICK, *SMALL, *sets(f"name={name}"), env=env).wait_summaries()
    refusal = camstat("status", *sets("name=shed"), env=env, expect=69).stderr
    assert "porch" in refusal and "yard" in refusal
    assert parse_json(camstat("status", "--json", *sets("name=yard"), env=env).stdout)


@pytest.mark.skipif(os.geteuid() != 0, reason="it needs a second user")
def test_what_root_saves_in_the_services_folder_belongs_to_the_service(tmp_path):
    script = """mount -t tmpfs none /var/lib && mkdir -p /var/lib/camstat/porch &&
                chown -R 4242:4242 /var/lib/camstat && exec "$@" """
    options = {
        "wrapper": ["unshare", "-m", "sh", "-c", script, "sh"],
        "env": {"STATE_DIRECTORY": None, "XDG_STATE_HOME": str(tmp_path / "own")},
    }
    arguments = ["pattern", *QUICK, *SMALL, *sets("name=porch")]
    with EditableWebsite(tmp_path, *arguments, **options) as site:
        assert site.edit("add", "zones", item=ZONE).status == 200
        folder = Path(f"/proc/{site.daemon.process.pid}/root/var/lib/camstat/porch")
        owners = {path.name: path.stat().st_uid for path in folder.iterdir() if path.is_file()}
    assert {"edits.conf", "camstat.db"} <= set(owners) and set(owners.values()) == {4242}
