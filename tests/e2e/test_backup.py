"""Backups: all comes back on a fresh root, and a bad one changes nothing."""

import shutil
import sqlite3
import struct
from contextlib import closing

import pytest
from harness import SMALL_AND_QUICK, camstat, sets, wait_for
from history_support import ALWAYS_ON, run
from staged_history import stage
from website import EditableWebsite

SHOP = ["pattern", *SMALL_AND_QUICK, *sets("name=shop")]
LATE = {"name": "late", "value": "stats.mean", "above": 2}
UNHASHED = ("alarm_pictures", "boots", "doubted_minutes", "checksum")
PIECE = 512 * 1024


def past(env):
    span = ("--from", "7d", "--to", "yesterday", "--csv", *sets("name=shop"))
    views = (("*",), ("lines", "--by", "minute"), ("--events",))
    return [camstat("history", *span, *view, env=env).stdout for view in views]


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and "-shm" not in path.name)
    return {path.relative_to(folder): path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Its rule `open` is in the configuration, and `late` is the page's."""
    with EditableWebsite(tmp_path_factory.mktemp("shop"), *SHOP, *sets(ALWAYS_ON)) as site:
        site.wait_healthy()
        assert site.edit("add", "rules", item=LATE).status == 200
        site.daemon.stop()
        folder = site.daemon.state / "shop"
        stage(folder, days=2, jpeg=bytes(range(256)) * 8)
        (folder / "examples/some.dial").mkdir(parents=True)
        (folder / "examples/some.dial/a.png").write_bytes(bytes(range(251)) * 600)
        (folder / "paused.damaged-1").write_text("set aside")
        (folder / "secret").write_text("open sesame")
        site.daemon.start()
        site.__enter__()
        site.wait_healthy()
        site.backup = site.daemon.folder / "shop.camstat"
        secret = f"mqtt.password_file={folder}/secret"
        run(site.daemon, "backup", site.backup, *sets(ALWAYS_ON, secret, "mqtt.username=me"))
        yield site


def test_a_backup_of_a_running_daemon_comes_back_on_a_fresh_root(shop, tmp_path, start_daemon):
    assert b"sesame" not in shop.backup.read_bytes()
    assert shop.backup.stat().st_mode & 0o777 == 0o600
    root = tmp_path / "new/state"
    env = {"STATE_DIRECTORY": str(root)}
    camstat("restore", shop.backup, *sets("name=shop"), env=env)
    assert past(env) == past(shop.daemon.env)
    example = "shop/examples/some.dial/a.png"
    assert (root / example).read_bytes() == (shop.daemon.state / example).read_bytes()
    assert not list(root.rglob("*damaged*"))

    daemon = start_daemon(*SHOP, env=env)
    summary = daemon.wait_summaries()[-1]
    assert set(summary["states"]) == {"open", "late"}
    assert summary["totals"]["open"]["count"] >= 2 and summary["totals"]["open"]["seconds"] > 60000
    refused = camstat("restore", shop.backup, *sets("name=shop"), env=env, expect=75)
    assert "stop it first" in refused.stderr


def test_a_backup_replaces_only_an_earlier_one(shop, tmp_path):
    def back_up(over, expect):
        (path := tmp_path / "file").write_bytes(over)
        camstat("backup", path, *sets("name=shop"), env=shop.daemon.env, expect=expect)
        return path.read_bytes()

    for other in (b'name = "shop";', (shop.daemon.state / "shop/camstat.db").read_bytes()):
        assert back_up(other, 73) == other
    for earlier in (b"", shop.backup.read_bytes()[:4096]):
        assert len(back_up(earlier, 0)) > 4096
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_a_camera_with_no_name_finds_what_was_restored(shop, tmp_path):
    env = {"STATE_DIRECTORY": str(tmp_path)}
    for _ in range(2):
        camstat("restore", shop.backup, env=env)
    assert "lines.door.in" in camstat("history", "--from", "yesterday", env=env).stdout
    folder, aside = sorted(tmp_path.iterdir())
    assert aside.name == folder.name + ".replaced-1"


def hashed_tables(database):
    rows = database.execute("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY rowid")
    return [name for (name,) in rows if name not in UNHASHED]


def seal(database):
    """Gives a changed backup the right checksum."""
    value = 0xCBF29CE484222325
    for table in hashed_tables(database):
        for row in database.execute(f"SELECT * FROM {table} ORDER BY rowid"):
            for cell in row:
                if isinstance(cell, int | float):
                    kind = 1 if isinstance(cell, int) else 2
                    data = struct.pack("<Bq" if kind == 1 else "<Bd", kind, cell)
                elif isinstance(cell, str):
                    data = b"\3" + cell.encode()
                else:
                    data = b"\5" if cell is None else b"\4" + cell
                for byte in data:
                    value = (value ^ byte) * 0x100000001B3 % 2**64
    database.execute("UPDATE checksum SET hash = ?", struct.unpack("q", struct.pack("Q", value)))


def with_file(source, path, name, text):
    """A small backup that is sound, but for its one file."""
    shutil.copy(source, path)
    with closing(sqlite3.connect(path)) as database, database:
        for table in hashed_tables(database):
            database.execute(f"DELETE FROM {table}")
        database.execute("INSERT INTO files VALUES (?, 0, ?)", (name, text.encode()))
        seal(database)


def test_a_bad_backup_is_refused_and_changes_nothing(shop, tmp_path):
    root, bad = tmp_path / "state", tmp_path / "bad.camstat"
    env = {"STATE_DIRECTORY": str(root)}
    with_file(shop.backup, bad, "harmless", "text")
    camstat("restore", bad, *sets("name=shop"), env=env)
    before = contents(root)

    def refusal(*more, code=65):
        result = camstat("restore", bad, *sets("name=shop", *more), env=env, expect=code)
        assert contents(root) == before and [path.name for path in root.iterdir()] == ["shop"]
        assert sorted(tmp_path.iterdir()) == [bad, root]
        return result.stderr

    in_folder = f"http.password_file={root}/shop/harmless"
    assert "move it out" in refusal(in_folder, code=78)
    script = f'actions=({{name="a"; on=["dark"]; command=["sh", "{root}/shop/harmless"]}})'
    assert "move it out" in refusal(script, code=78)
    for name in ("../out", f"{tmp_path}/out", "examples/../../out", "a//b", "camstat.db-wal", ""):
        with_file(shop.backup, bad, name, "text")
        assert "has no place" in refusal()
    for text in (
        'source = { command = ["true"]; };',
        'actions = ({ name = "a"; on = ["motion"]; command = ["true"]; });',
        'detector = { command = ["true"]; };',
        'classifiers = ({ name = "a"; zones = ["z"]; classes = ["x", "y"]; examples = "/"; });',
        'rules = ({ name = "a"; value = "no.such"; above = 1; });',
    ):
        with_file(shop.backup, bad, "edits.conf", text)
        assert "edits.conf" in refusal()

    whole = shop.backup.read_bytes()
    flipped = bytearray(whole)
    flipped[whole.index(bytes(range(256)))] ^= 1
    later = whole[:63] + b"\2" + whole[64:]
    database = (root / "shop/camstat.db").read_bytes()
    for data, cause in (
        (b"", "not a backup"),
        (b"zones = ();" * 100, "not a backup"),
        (database, "not a backup"),
        (whole[: len(whole) // 2], "cut short"),
        (flipped, "damaged"),
        (later, "later version"),
    ):
        bad.write_bytes(data)
        assert cause in refusal()


def test_the_page_backs_up_and_restores(shop, tmp_path):
    download = shop.get("/backup")
    assert download.headers["Content-Disposition"].endswith('.camstat"')
    assert len(download.body) > PIECE and not list(shop.daemon.state.rglob("*.draft"))

    with EditableWebsite(tmp_path, *SHOP) as site:

        def send(data, offset, size, **headers):
            headers = {"Content-Type": "application/octet-stream"} | headers
            return site.get(f"/restore?offset={offset}&size={size}", "POST", data, **headers)

        def rules():
            try:
                return site.names("rules")
            except OSError:
                return []

        site.wait_healthy()
        assert send(b"junk", 0, 4, Origin="http://elsewhere.example").status == 403
        assert send(b"junk", 4, 8).status == 409
        assert b"not a backup" in send(b"junk", 0, 4).body
        size = len(download.body)
        for offset in range(0, size, PIECE):
            answer = send(download.body[offset : offset + PIECE], offset, size)
            assert answer.json == {"restored": offset + PIECE >= size}
        wait_for(lambda: rules() == ["open", "late"], "the restored rules")
        assert site.daemon.process.poll() is None
        assert past(site.daemon.env) == past(shop.daemon.env)
