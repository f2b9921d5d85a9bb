"""The manual is true where a test can tell: its links, quoted messages and worked examples."""

import io
import json
import re
import shutil
import subprocess
from pathlib import Path

import harness
import numpy as np
import pytest
from harness import ROOT, STATS_ONLY, camstat, environment, sets, write_pgm, write_y4m
from mqtt_support import DISCOVERY, EVENT
from PIL import Image
from website import Website

MANUAL = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [*ROOT.glob("*.md"), *MANUAL]


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def links(page):
    """Each link within the repository, as its file and its anchor."""
    for target in re.findall(r"\]\(([^)\s]+)\)", prose(page)):
        if "://" not in target:
            path, _, anchor = target.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def make(*arguments, cwd=ROOT):
    env = environment({"MAKEFLAGS": None})
    done = subprocess.run(["make", *arguments], cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_every_link_and_anchor_resolves():
    broken = [
        f"{page.name}: {target}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    assert MANUAL
    assert set(MANUAL) - {target for target, _ in links(ROOT / "README.md")} == set()


def test_every_page_that_a_file_names_exists():
    folders = ("src", "cl", "config", "docs", "packaging", "systemd", "cross", "tests")
    files = (p for folder in folders for p in (ROOT / folder).rglob("*") if p.is_file())
    missing = [
        f"{file}: {page}"
        for file in files
        if file.suffix != ".pyc"
        for page in re.findall(r"\bdocs/[\w/-]+\.md", file.read_text(errors="replace"))
        if not (ROOT / page).exists()
    ]
    assert missing == []


def test_troubleshooting_quotes_real_messages():
    code = "".join(path.read_text() for path in (ROOT / "src").rglob("*.c"))
    code = re.sub(r'"\s*\n\s*"', "", code)
    quoted = re.findall(r"(?m)^\| `([^`]+)` \|", prose(ROOT / "docs/guide/troubleshooting.md"))
    assert quoted
    assert [message for message in quoted if message not in code] == []


def test_the_first_configuration_is_valid(tmp_path):
    page = (ROOT / "docs/guide/getting-started.md").read_text()
    config = tmp_path / "porch.conf"
    config.write_text(re.search(r"(?ms)<< 'END'\n(.*?)^END", page)[1])
    for name in re.findall(r"(?m)/etc/camstat/(\w+\.pass)$", page):
        (tmp_path / name).write_text("a password\n")
    assert "edit = true" in camstat("check", "-c", config, "pattern", *STATS_ONLY).stdout


def test_make_help_lists_every_target_that_the_manual_runs():
    listed = set(re.findall(r"(?m)^([\w-]+) +\S", make("help")))
    text = "".join(page.read_text() for page in PAGES)
    named = set(re.findall(r"(?m)(?:^|`)make ([a-z0-9-]+)(?=`|$| +[A-Z#])", text))
    assert {"demo", "test", "help"} <= named
    assert named - listed == set()


def build_the_worked_examples(folder):
    """On top of this build's objects, so that only what the examples change is compiled."""
    build = Path(harness.CAMSTAT).parent.relative_to(ROOT)
    for name in ("src", "cl", build / "src"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy2(ROOT / "Makefile", folder)
    guide = (ROOT / "docs/development/contributing.md").read_text()
    for name, code in re.findall(r"(?ms)^Create `(\S+)`:\n\n```c\n(.*?)^```", guide):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(code)
    tables = [folder / "src/metric/table.h", folder / "src/analyzer/table.h"]
    for context, added in re.findall(r"```diff\n (.*\n)\+(.*\n)```", guide):
        (table,) = (table for table in tables if context in table.read_text())
        table.write_text(table.read_text().replace(context, context + added))
    make("-j2", f"BUILD={build}", "CFLAGS=-O0", "WERROR=1", cwd=folder)
    return folder / build / "camstat"


# One test, so that the two examples share a build however the tests are spread over workers.
@pytest.mark.no_sanitizer("it builds a program of its own")
def test_the_worked_metric_and_analyzer_build_and_run(tmp_path, monkeypatch, broker, subscriber):
    monkeypatch.setattr(harness, "CAMSTAT", str(build_the_worked_examples(tmp_path)))
    try_glare(tmp_path)
    try_sparks(tmp_path, broker, subscriber)


def try_glare(tmp_path):
    picture = write_pgm(tmp_path / "lamp.pgm", 64, 32, bytes([243] * 16 + [242] * 48) * 32)
    zone = 'zones=({name="left"; polygon=((0, 0), (0.5, 0), (0.5, 1), (0, 1));})'
    for family in ("strip", "tile"):
        settings = sets("stats.enabled=false", "glare.enabled=true", f"opencl.kernels={family}")
        command = [harness.CAMSTAT, "analyze", picture, *STATS_ONLY, *settings]
        report = json.loads(subprocess.check_output([*command, *sets(zone)]))
        assert report["glare"] == {"share": 0.25}
        assert report["zones"]["left"]["glare"] == {"share": 0.5}


def try_sparks(tmp_path, broker, subscriber):
    dull = np.full((192, 256), 80, np.uint8)
    bright = dull.copy()
    bright[48:56, 128:136] = 200
    frames = [frame.tobytes() for frame in (dull, bright, bright, dull, bright)]
    clip = write_y4m(tmp_path / "sparks.y4m", 256, 192, frames, fps=10)
    rule = 'rules=({name="many"; value="sparks.count"; above=1; needs_light=false;})'
    keys = [*STATS_ONLY, *sets("name=porch", "sparks.enabled=true", "sparks.level=0.7", rule)]
    assert "level = 0.7" in camstat("check", clip, *keys).stdout
    reports = harness.analyze(clip, *keys)
    assert [report["sparks"]["count"] for report in reports] == [0, 1, 1, 1, 2]
    assert [report["states"]["many"] for report in reports] == [0, 0, 0, 0, 1]

    lasting = write_y4m(tmp_path / "spark.y4m", 256, 192, [bright.tobytes()], fps=10)
    with Website(tmp_path, lasting, *keys, *sets("source.loop=true"), port=broker.port) as site:
        (event,) = site.daemon.wait_for(
            lambda: [event for event in subscriber.objects(EVENT) if "spark" in event], "a spark"
        )
        assert (event["spark"], event["x"], event["y"]) == (1, 0.5, 0.25)
        sensor = subscriber.wait_objects(DISCOVERY)[0]["cmps"]["sparks_count"]
        assert sensor["state_class"] == "total_increasing"
        site.daemon.wait_for(
            lambda: site.metrics().get('camstat_sparks_total{camera="porch"}') == 1, "the total"
        )
        picture = np.asarray(Image.open(io.BytesIO(site.picture("?show=answers"))))
        coloured = np.ptp(picture, axis=2) > 30
        assert coloured[48, 102] and coloured[48, 153] and not coloured[80:].any()
