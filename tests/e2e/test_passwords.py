"""No spelling of an address, given in any place, shows its password."""

import pytest
from harness import STATS_ONLY, camstat, free_port

PLACES = [
    ["{}"],
    ["check", "{}"],
    ["analyze", "{}"],
    ["run", "pattern", "{}"],
    ["status", "{}"],
    ["check", "-c{}"],
    ["check", "--{}"],
    ["analyze", "--frames={}", "pattern"],
    ["check", "--set", "source.path={}"],
    ["check", "--set", "source={}"],
    ["check", "--set", 'source.format="{}"'],
    ["check", "--set", "{}=1"],
    ["check", "-c", "path.conf"],
    ["check", "-c", "misplaced.conf"],
]


@pytest.mark.parametrize(
    "spelling",
    [
        "RTSP://admin:Qq@Qq@{}/stream",
        "rtsp:/admin:Qq/Qq?Qq@{}/stream",
        " rtsp://admin:Qq Qq@{}",
        "admin:Qq#Qq@{}",
        "{}/shot?user=admin&p=Qq",
    ],
)
def test_a_password_is_not_shown(tmp_path, spelling):
    address = spelling.format(f"127.0.0.1:{free_port()}")
    (tmp_path / "path.conf").write_text(f'source = {{ path = "{address}"; }};')
    (tmp_path / "misplaced.conf").write_text(f'source = {{ fps = "{address}"; }};')
    for place in PLACES:
        words = [word.format(address) for word in place]
        result = camstat(*words, *STATS_ONLY, cwd=tmp_path, expect=None)
        said = result.stdout + result.stderr
        assert said and "Qq" not in said, words


def test_a_file_that_looks_like_an_address_keeps_its_name(tmp_path):
    name = "door:12@noon.pgm"
    (tmp_path / name).write_bytes(b"P5 16 16 255\n" + bytes(256))
    assert camstat("analyze", name, *STATS_ONLY, cwd=tmp_path).reports[0]["input"] == name
