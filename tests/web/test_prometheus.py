"""What config/fleet ships, against a real Prometheus that scrapes a real daemon."""

import json
import re
import shutil
import subprocess
import tomllib
import urllib.error
import urllib.parse
import urllib.request

import pytest
from harness import ROOT, Broker, free_port, sets, wait_for
from website import SMALL_PATTERN, Website, credentials

FLEET = ROOT / "config/fleet"
EVERYTHING = sets(
    "name=porch",
    "objects.enabled=true",
    "keypoints.enabled=true",
    "keypoints.every=10",
    'zones=({ name = "bay"; polygon = ((0, 0), (0.5, 0), (0.5, 1), (0, 1)); })',
    'rules=({ name = "busy"; value = "zones.bay.edges.count"; above = 1; totals = true; })',
    'classifiers=({ name = "bays"; zones = ["bay"]; classes = ["empty", "full"]; })',
    'lines=({ name = "door"; from = (0.5, 0); to = (0.5, 1); })',
)


def promtool(*arguments, stdin=b""):
    done = subprocess.run(["promtool", *arguments], input=stdin, capture_output=True)
    assert done.returncode == 0, (done.stdout + done.stderr).decode()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = shutil.copytree(FLEET, tmp_path_factory.mktemp("fleet") / "fleet")
    (folder / "metrics.pass").write_text("sesame\n")
    return folder


@pytest.fixture(scope="module")
def site(folder):
    broker = Broker(folder / "broker")
    broker.start()
    guarded = sets(f'http.metrics_password_file="{folder}/metrics.pass"')
    try:
        with Website(folder, *SMALL_PATTERN, *EVERYTHING, *guarded, port=broker.port) as site:
            site.headers = credentials("sesame")
            site.wait_healthy()
            yield site
    finally:
        broker.stop()


@pytest.fixture(scope="module")
def query(folder, site):
    """Runs the shipped configuration, only faster, and with our daemon as its one target."""
    config = folder / "prometheus.yml"
    text, targets = re.subn(
        r"targets: .*", f'targets: ["127.0.0.1:{site.port}"]', config.read_text()
    )
    assert targets == 1
    config.write_text(text.replace("15s", "1s"))
    address = f"127.0.0.1:{free_port()}"

    def ask(expression):
        url = f"http://{address}/api/v1/query?" + urllib.parse.urlencode({"query": expression})
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as answer:
                results = json.load(answer)["data"]["result"]
        except urllib.error.URLError as error:
            assert getattr(error, "code", 503) == 503, f"{expression}: {error.read()}"
            return []  # still starting
        return [result for result in results if result["value"][1] != "NaN"]

    command = ["prometheus", f"--config.file={config}", f"--web.listen-address={address}"]
    with subprocess.Popen([*command, f"--storage.tsdb.path={folder}/data"]) as server:
        yield ask
        server.kill()


def test_promtool_accepts_the_metrics(site):
    promtool("check", "metrics", stdin=site.get("/metrics").body)


def test_promtool_accepts_the_configuration_and_the_rules(folder):
    promtool("check", "config", folder / "prometheus.yml")
    promtool("test", "rules", ROOT / "tests/web/alerts_test.yml")


def test_every_metric_is_in_the_manual(site):
    manual = (ROOT / "docs/reference/http.md").read_text()
    names = re.findall(r"# TYPE (\w+)", site.get("/metrics").body.decode())
    assert len(names) == len(set(names)) > 20
    assert [name for name in names if f"`{name}`" not in manual] == []


def test_every_query_of_the_dashboard_returns_data(query):
    dashboard = json.loads((FLEET / "grafana-dashboard.json").read_text())
    camera = next(v for v in dashboard["templating"]["list"] if v["name"] == "camera")
    metric, label = re.fullmatch(r"label_values\((\w+), (\w+)\)", camera["query"]).groups()
    assert [r["metric"][label] for r in wait_for(lambda: query(metric), "a scrape")] == ["porch"]
    expressions = [target["expr"] for panel in dashboard["panels"] for target in panel["targets"]]
    assert len(expressions) >= len(dashboard["panels"]) > 0
    for expression in expressions:
        for choice in "porch", camera["allValue"]:
            filled = expression.replace("$camera", choice).replace("$__rate_interval", "1m")
            wait_for(lambda filled=filled: query(filled), filled)


def test_the_rules_use_metrics_that_exist(query):
    names = set(re.findall(r"camstat_\w+", (FLEET / "alerts.yml").read_text()))
    assert names
    for name in names:
        wait_for(lambda name=name: query(name), name)


def test_the_telegraf_configuration_is_toml_and_splits_its_topics():
    settings = tomllib.loads((FLEET / "telegraf.conf").read_text())
    assert settings["agent"]["metric_batch_size"] <= 20  # what mosquitto leaves unacknowledged
    inputs = settings["inputs"]["mqtt_consumer"]
    assert {consumer["startup_error_behavior"] for consumer in inputs} == {"retry"}
    assert len({consumer["client_id"] for consumer in inputs}) == len(inputs)
    for consumer in inputs:
        patterns = [*consumer["topics"], *consumer["topic_parsing"][0].values()]
        assert {pattern.count("/") for pattern in patterns} == {2}
