"""The discovery message. tests/home_assistant gives it to the real thing."""

import json
import re

import pytest
from harness import camstat, wait_for
from mqtt_support import (
    ALWAYS,
    BASE,
    BAY,
    CAMERA,
    DISCOVERY,
    EVENT,
    STATUS,
    SUMMARY,
    configure,
    query,
    retained,
)


def announced(daemon):
    return query(daemon, "SELECT value FROM records WHERE name = 'announced'")[0].decode()


def count_numbers(tree):
    if isinstance(tree, dict | list):
        return sum(map(count_numbers, tree.values() if isinstance(tree, dict) else tree))
    return 1


def platforms(device, platform):
    return {key: part for key, part in device["cmps"].items() if part["p"] == platform}


def test_every_value_and_state_has_an_entity(tmp_path, broker, subscriber, start_daemon):
    more = f"rules = ({ALWAYS}); zones = ({BAY}); health = {{}};"
    start_daemon(*configure(tmp_path, more=more), port=broker.port)
    device = subscriber.wait_objects(DISCOVERY)[0]
    assert device["dev"]["ids"] == ["camstat_porch"] and device["o"]["name"] == "camstat"
    assert [each["topic"] for each in device["availability"]] == [STATUS, CAMERA]
    assert device["availability_mode"] == "all"

    sensors = platforms(device, "sensor")
    assert len(sensors) == count_numbers(subscriber.wait_objects(SUMMARY)[0]["mean"])
    assert "enabled_by_default" not in sensors["zones_bay_stats_mean"]
    assert sensors["zones_bay_stats_max"]["enabled_by_default"] is False
    assert sensors["stats_variance"]["enabled_by_default"] is False
    states = platforms(device, "binary_sensor")
    assert {part["state_topic"] for part in states.values()} == {
        topic for topic in retained(broker.port) if topic.startswith(BASE + "state/")
    }
    assert states["state_covered"]["device_class"] == "tamper"
    assert states["state_dark"]["device_class"] == "problem"
    alarm = device["cmps"]["alarm"]
    assert alarm["state_topic"] == BASE + "alarm"
    assert {"state_" + name for name in alarm["event_types"]} == set(states)
    assert len(device["cmps"]) == len(sensors) + len(states) + 1
    assert len({part["unique_id"] for part in device["cmps"].values()}) == len(device["cmps"])

    subscriber.publish("homeassistant/status", "online")
    assert subscriber.wait_objects(DISCOVERY, 2)[1] == device


def test_paths_that_differ_only_in_a_dot_are_two_sensors(
    tmp_path, broker, subscriber, start_daemon
):
    more = """zones = ({ name = "x"; }, { name = "y"; });
        classifiers = ({ name = "bay"; zones = ["x"]; classes = ["left_free", "full"]; },
                       { name = "bay_left"; zones = ["y"]; classes = ["free", "full"]; });"""
    start_daemon(*configure(tmp_path, more=more), port=broker.port)
    sensors = platforms(subscriber.wait_objects(DISCOVERY)[0], "sensor")
    names = {sensor["name"]: key for key, sensor in sensors.items()}
    assert names["bay: left_free"] != names["bay_left: free"]
    assert all(re.fullmatch(r"[\w-]+", key) for key in sensors)
    assert names["bay: full"] == "classifiers_bay_full"
    assert names["bay_left: full"] == "classifiers_bay_left_full"

    # The camera has answers, so they are all that is enabled, and all the rest is diagnostic.
    enabled = {key for key, sensor in sensors.items() if "enabled_by_default" not in sensor}
    assert enabled == {"classes_x", "classes_y"}
    for key, sensor in sensors.items():
        assert (sensor.get("entity_category") == "diagnostic") != key.startswith("class")


def test_sensors_get_rounded_values_at_their_own_pace(tmp_path, broker, subscriber, start_daemon):
    config = configure(tmp_path, "interval = 0.05; home_assistant_interval = 1;")
    start_daemon(*config, port=broker.port)
    values = subscriber.wait_objects(BASE + "values", 3)
    assert len(subscriber.objects(SUMMARY)) >= 5 * (len(values) - 1)
    assert all(each["stats.mean"] == round(each["stats.mean"], 3) > 0.25 for each in values)
    assert values[0]["stats.count"] == 1024 and BASE + "values" not in retained(broker.port)


def test_chosen_values_are_all_that_is_carried(tmp_path, broker, subscriber, start_daemon):
    chosen = 'values = ["stats.max", "zones.*.blobs.by_scale"];'
    more = f"blobs = {{ scales = 2; }}; zones = ({BAY}); rules = ({ALWAYS});"
    start_daemon(*configure(tmp_path, chosen, more), port=broker.port)
    summary = subscriber.wait_objects(SUMMARY, 2)[1]
    assert summary["min"].pop("stats").keys() == {"max"} and summary["states"] == {"lit": 1}
    assert summary["min"] == {"zones": {"bay": {"blobs": {"by_scale": [0, 0]}}}}
    sensors = platforms(subscriber.wait_objects(DISCOVERY)[0], "sensor")
    assert len(sensors) == len(subscriber.wait_objects(BASE + "values")[0]) == 3
    assert not any("enabled_by_default" in sensor for sensor in sensors.values())
    event = subscriber.wait_objects(EVENT)[0]
    assert event["state"] == "lit" and event["reading"] == pytest.approx(64 / 255)

    refusal = camstat("check", *configure(tmp_path, 'values = ["edges.count"];'), expect=78)
    assert '"edges.count" names no value' in refusal.stderr


@pytest.mark.parametrize("restart", [False, True])
def test_a_removed_zone_is_removed_once(tmp_path, broker, subscriber, start_daemon, restart):
    config = configure(tmp_path, "commands = true;", f"zones = ({BAY});")
    daemon = start_daemon(*config, port=broker.port)
    before = subscriber.wait_objects(DISCOVERY)[0]["cmps"]
    configure(tmp_path)
    if restart:
        daemon.stop()
        daemon.start()
    else:
        assert daemon.reload()
    removal, after = (device["cmps"] for device in subscriber.wait_objects(DISCOVERY, 3)[1:3])
    gone = {key: {"p": before[key]["p"]} for key in before if re.search("bay|relearn|pause", key)}
    assert len(gone) > 1 and removal == after | gone and set(after) == set(before) - set(gone)

    wait_for(lambda: "bay" not in announced(daemon), "the list to forget")
    assert daemon.reload()
    assert subscriber.wait_objects(DISCOVERY, 4)[3]["cmps"] == after


def test_a_list_of_a_later_version_is_left_alone(tmp_path, broker, subscriber, start_daemon):
    daemon = start_daemon(*configure(tmp_path), port=broker.port)
    subscriber.wait_objects(DISCOVERY)
    daemon.stop()
    assert announced(daemon).startswith(f"camstat announced 1\n{STATUS}\n")
    later = b"camstat announced 2\nother/topic\n"
    query(daemon, "UPDATE records SET value = ? WHERE name = 'announced'", later)
    daemon.start()
    subscriber.wait_objects(DISCOVERY, 2)
    daemon.stop()
    assert announced(daemon) == later.decode()
    assert "newer camstat" in daemon.log and not subscriber.texts("other/topic")


@pytest.mark.parametrize("name", ['a"b', "a'b", "<b>", "{{1}}", "a\\b", "a/b", "a+", "#", "é"])
def test_names_that_could_be_more_than_text_are_refused(tmp_path, name):
    quoted = json.dumps(name, ensure_ascii=False)
    camstat("check", *configure(tmp_path, name=quoted[1:-1]), expect=78)
    zone = BAY.replace('"bay"', quoted)
    camstat("check", *configure(tmp_path, more=f"zones = ({zone});"), expect=78)


def test_prefixes_stay_text_and_keep_cameras_apart(tmp_path, broker, subscriber, start_daemon):
    prefixes = ['caf\u00e9/"a" <b>', "caf\u00e8/{{ 1 }}\\"]
    for number, prefix in enumerate(prefixes):
        (folder := tmp_path / str(number)).mkdir()
        setting = f"prefix = {json.dumps(prefix, ensure_ascii=False)};"
        start_daemon(*configure(folder, setting), port=broker.port)
        device = subscriber.wait_objects(DISCOVERY, number + 1)[number]
        assert re.fullmatch(r"camstat_porch_\w+", device["dev"]["ids"][0], re.ASCII)
        topic = prefix + "/porch/values"
        assert {part["state_topic"] for part in device["cmps"].values()} == {topic}
        assert subscriber.wait_objects(topic)
    assert len({m.topic for m in subscriber.messages if m.topic.endswith("/config")}) == 2
