"""Brokers that are old, strict or slow."""

import signal
import time

from harness import sets, wait_for
from mqtt_support import (
    ALWAYS,
    BAY,
    DISCOVERY,
    EVENT,
    STATUS,
    SUMMARY,
    assert_no_gap,
    configure,
    wait_caught_up,
    wait_delivered,
)

pytest_plugins = ["mqtt_fixtures"]


def test_mqtt_3_is_logged_and_lasts_one_connection(tmp_path, subscriber, relay, start_daemon):
    relay.old = True
    daemon = start_daemon(*configure(tmp_path), port=relay.port)
    wait_delivered(daemon.wait_summaries(), subscriber)
    assert "takes only MQTT 3.1.1" in daemon.log

    sent = []
    relay.old, relay.meddle = False, lambda data: not sent.append(data)
    relay.drop(relay.circuits)
    wait_for(lambda: any(b"MQTT\x05" in data for data in sent), "MQTT 5 again")


def test_a_hang_up_on_mqtt_5_leads_to_mqtt_3(tmp_path, subscriber, relay, start_daemon):
    relay.meddle = lambda data: b"MQTT\x05" not in data
    daemon = start_daemon(*configure(tmp_path), port=relay.port)
    wait_delivered(daemon.wait_summaries(), subscriber)


def test_one_failed_connection_does_not_lead_to_mqtt_3(tmp_path, subscriber, relay, start_daemon):
    relay.meddle = lambda _: relay.connections > 1
    daemon = start_daemon(*configure(tmp_path), port=relay.port)
    wait_delivered(daemon.wait_summaries(), subscriber)
    assert "3.1.1" not in daemon.log


def test_a_broker_that_retains_nothing(tmp_path, start_broker, start_daemon):
    broker, subscriber = start_broker("allow_anonymous true\nretain_available false")
    daemon = start_daemon(*configure(tmp_path), port=broker.port)
    wait_delivered(daemon.wait_summaries(), subscriber)
    assert "retains no messages" in daemon.log


def test_one_client_id_for_two_makes_both_back_off(tmp_path, relay, start_daemon):
    config = configure(tmp_path, 'client_id = "same";')
    daemons = [start_daemon(*config, port=relay.port) for _ in range(2)]
    for daemon in daemons:
        daemon.wait_log("no other client has this mqtt.client_id")
    start, before = time.monotonic(), relay.connections
    wait_for(lambda: relay.connections >= before + 4, "further attempts")
    assert time.monotonic() - start > 1.2  # waits of at least 0.25, 0.25, 0.5 and 0.5 s


def test_a_topic_that_ends_the_connection_is_held_back(tmp_path, subscriber, relay, start_daemon):
    relay.meddle = lambda data: b"homeassistant/device" not in data
    daemon = start_daemon(*configure(tmp_path), port=relay.port)
    daemon.wait_log("the connection ends whenever homeassistant/device/camstat_porch/config")
    wait_caught_up(daemon, subscriber)
    connections = relay.connections
    wait_delivered(daemon.wait_summaries(10), subscriber)
    assert relay.connections == connections <= 6


def test_a_slow_link_is_not_a_dead_one(tmp_path, subscriber, relay, start_daemon):
    relay.meddle = lambda data: not time.sleep(len(data) / 8000)
    zones = ", ".join(BAY.replace("bay", f"zone{number}") for number in range(14))
    more = f"zones = ({zones}); edges = {{}}; blobs = {{}};"
    start_daemon(*configure(tmp_path, "interval = 60; keepalive = 5;", more), port=relay.port)
    wait_for(lambda: subscriber.texts(DISCOVERY), "the discovery message")
    assert len(subscriber.texts(DISCOVERY)[0]) > 6 * 8000 and relay.connections == 1


def test_a_message_too_large_for_the_broker_blocks_nothing(tmp_path, start_broker, start_daemon):
    broker, subscriber = start_broker("allow_anonymous true\nmax_packet_size 1500")
    daemon = start_daemon(*configure(tmp_path), port=broker.port)
    daemon.wait_log("Packet too large")
    wait_caught_up(daemon, subscriber)
    assert_no_gap(subscriber.objects(SUMMARY))
    assert "lost the broker" not in daemon.log


def test_a_forbidden_topic_is_kept_and_blocks_no_other(tmp_path, start_broker, start_daemon):
    rules = tmp_path / "acl"
    rules.write_text(f"topic read #\ntopic write {STATUS}\ntopic write {SUMMARY}\n")
    broker, subscriber = start_broker(f"allow_anonymous true\nacl_file {rules}")
    config = configure(tmp_path, more=f"rules = ({ALWAYS});")
    daemon = start_daemon(*config, *sets("mqtt.interval=0.05"), port=broker.port)
    daemon.wait_log(f"the broker refuses {EVENT}: Not authorized")
    wait_delivered(daemon.wait_summaries(20), subscriber)
    assert daemon.log.count(EVENT) == 1 and subscriber.texts(STATUS) == ["online"]

    rules.write_text("topic readwrite #\n")
    broker.process.send_signal(signal.SIGHUP)
    assert subscriber.wait_objects(EVENT)[0]["seq"] == 0
    subscriber.wait_text("camstat/porch/state/lit", "ON")
    subscriber.wait_objects(DISCOVERY)
