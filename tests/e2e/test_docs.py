"""The manual is true where a test can tell: its links, quoted messages and worked examples."""

import json
import re
import shutil
import subprocess

import pytest
from harness import ROOT, STATS_ONLY, camstat, environment, sets, write_pgm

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


@pytest.mark.no_sanitizer("it builds a program of its own")
def test_the_worked_metric_builds_and_measures(tmp_path):
    for folder in ("src", "cl"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "Makefile", tmp_path)
    guide = (ROOT / "docs/development/contributing.md").read_text()
    for name, code in re.findall(r"(?ms)^Create `(\S+)`:\n\n```c\n(.*?)^```", guide):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(code)
    table = tmp_path / "src/metric/table.h"
    for context, added in re.findall(r"```diff\n (.*\n)\+(.*\n)```", guide):
        assert context in table.read_text()
        table.write_text(table.read_text().replace(context, context + added))
    make("-j2", "BUILD=build", "CFLAGS=-O0", "WERROR=1", cwd=tmp_path)

    picture = write_pgm(tmp_path / "lamp.pgm", 64, 32, bytes([243] * 16 + [242] * 48) * 32)
    zone = 'zones=({name="left"; polygon=((0, 0), (0.5, 0), (0.5, 1), (0, 1));})'
    for family in ("strip", "tile"):
        settings = sets("stats.enabled=false", "glare.enabled=true", f"opencl.kernels={family}")
        command = [tmp_path / "build/camstat", "analyze", picture, *STATS_ONLY, *settings]
        report = json.loads(subprocess.check_output([*command, *sets(zone)]))
        assert report["glare"] == {"share": 0.25}
        assert report["zones"]["left"]["glare"] == {"share": 0.5}
