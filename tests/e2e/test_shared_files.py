"""Several -c files: cameras that share their defaults."""

from harness import SMALL_AND_QUICK, camstat


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return ["-c", path]


def test_later_keys_win_and_each_path_starts_from_its_own_file(tmp_path):
    zone = '{name = "%s"; polygon = ((0, 0), (1, 0), (1, 1));}'
    shared = write(
        tmp_path / "site/shared.conf",
        f'mqtt = {{host = "hub.invalid"; port = 1; username = "u"; password_file = "pass";}};'
        f"zones = ({zone % 'first'}, {zone % 'second'});",
    )
    own = write(
        tmp_path / "porch/porch.conf",
        f'mqtt = {{port = 2;}}; zones = ({zone % "own"}); source = {{path = "grey.pgm";}};',
    )
    (tmp_path / "site/pass").write_text("word")
    (tmp_path / "porch/grey.pgm").write_bytes(b"P5 32 16 255 " + bytes(32 * 16))
    effect = camstat("check", *shared, *own, *SMALL_AND_QUICK).stdout
    assert 'host = "hub.invalid"' in effect and "port = 2;" in effect
    assert '"own"' in effect and '"second"' not in effect
    assert f'"{tmp_path}/site/pass"' in effect and f'"{tmp_path}/porch/grey.pgm"' in effect


def test_a_fault_names_the_file_that_has_it(tmp_path):
    good = write(tmp_path / "good.conf", "mqtt = {port = 2;};")
    bad = write(tmp_path / "bad.conf", "mqtt = {\n qos = 7;\n};")
    for files in (good + bad, bad + good):
        assert "bad.conf:2: mqtt.qos" in camstat("check", *files, expect=78).stderr


def test_a_camera_is_known_by_its_own_file(tmp_path, start_daemon):
    own = write(tmp_path / "porch.conf", 'source = {path = "pattern";};')
    other = write(tmp_path / "yard.conf", 'source = {path = "/dev/absent";};')
    shared = write(tmp_path / "shared.conf", "mqtt = {qos = 0;};")
    daemon = start_daemon(*own, *shared, *SMALL_AND_QUICK)
    daemon.wait_summaries()
    for files in (own, shared + own):
        camstat("status", *files, env=daemon.env)
    camstat("status", *other, *shared, env=daemon.env, expect=69)
