"""The packaged unit in a fresh root. The cameras and the broker are beside it."""

import os

import pytest
from cameras import KINDS, assert_flat_through_restarts, running
from container import SETTINGS, booted, source_keys

pytest_plugins = ["part_fixtures"]


@pytest.fixture(scope="module")
def shell():
    with booted() as run:
        yield run


@pytest.mark.parametrize("kind", KINDS)
def test_memory_and_descriptors_stay_flat(tmp_path, shell, broker, subscriber, kind):
    def usage():
        process = "/proc/$(systemctl show --value -p MainPID camstat)"
        words = shell(f"grep RssAnon {process}/status; ls {process}/fd | wc -l").split()
        return int(words[1]), int(words[3])

    with running(tmp_path, kind) as camera:
        (SETTINGS / "camstat.conf").write_text(
            f'name = "{kind}"; source = {{ {source_keys(camera)} }};\n'
            f'mqtt = {{ host = "127.0.0.1"; port = {broker.port}; interval = 0.2; }};\n'
        )
        shell("systemctl restart camstat")
        assert_flat_through_restarts(camera, subscriber, usage, int(os.environ["RESTARTS"]))
        assert shell("systemctl show --value -p NRestarts camstat; systemctl stop camstat") == "0\n"
