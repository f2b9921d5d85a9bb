"""Runs Home Assistant with only its MQTT integration, recorder and automations, on loopback.

usage: serve.py FOLDER BROKER_PORT HTTP_PORT

Each line of stdin is a JSON request, and gets a line on stdout. The end of stdin stops it.
"""

import asyncio
import base64
import json
import logging
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import MappingProxyType
from typing import Any

from homeassistant import auth, bootstrap, config_entries, core, core_config, loader, setup
from homeassistant.components import http, image, recorder
from homeassistant.components.energy import data as energy_data
from homeassistant.components.energy import validate as energy_validation
from homeassistant.components.http import config as http_config
from homeassistant.components.recorder import statistics, tasks
from homeassistant.helpers import device_registry, entity_registry
from homeassistant.helpers import recorder as recorder_helper
from homeassistant.util import yaml

LOOPBACK = "127.0.0.1"
NOTICES: list[str] = []
ATTACHMENTS: list[str | None] = []  # of each message to ntfy, in base 64


def keep_to_loopback(event: str, arguments: tuple[Any, ...]) -> None:
    if event in ("socket.connect", "socket.bind", "socket.sendto"):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if host not in (LOOPBACK, ""):  # paho binds to no address before it connects
        logging.error("refused %s to %s", event, host)
        raise PermissionError(host)


async def own_address(_hass: core.HomeAssistant) -> str:
    """In place of asking the kernel for a route to the internet."""
    return LOOPBACK


async def publish_to_ntfy(call: core.ServiceCall) -> None:
    """In place of the ntfy integration, which asks the internet for updates. Like that, it takes
    the image that the entity has when it is called."""
    attachment = None
    if file := call.data.get("attach_file"):
        entity = file["media_content_id"].removeprefix("media-source://image/")
        attachment = base64.b64encode((await image.async_get_image(call.hass, entity)).content)
    ATTACHMENTS.append(attachment.decode() if attachment else None)


async def start(folder: str, broker_port: int, http_port: int) -> core.HomeAssistant:
    hass = core.HomeAssistant(folder)
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await loader.async_get_custom_components(hass)
    assert await bootstrap.async_load_base_functionality(hass)
    await core_config.async_process_ha_core_config(hass, {"country": "GB"})
    hass.auth = await auth.auth_manager_from_config(hass, [], [])

    http.async_get_source_ip = own_address
    store = await http_config.async_get_and_load_store(hass)
    await store.async_migrate_yaml({"server_host": [LOOPBACK], "server_port": http_port})
    if store.pending:
        await store.async_promote_pending()

    recorder_helper.async_initialize_recorder(hass)
    for integration in ("recorder", "mqtt"):
        assert await setup.async_setup_component(hass, integration, {"recorder": {}})
    if not hass.config_entries.async_entries("mqtt"):
        entry = config_entries.ConfigEntry(
            domain="mqtt",
            title="broker",
            source="user",
            version=2,
            minor_version=1,
            data={"broker": LOOPBACK, "port": broker_port, "protocol": "5"},
            options={},
            unique_id=None,
            discovery_keys=MappingProxyType({}),
            subentries_data=None,
        )
        await hass.config_entries.async_add(entry)
    hass.services.async_register(
        "notify", "notify", lambda call: NOTICES.append(call.data["message"])
    )
    hass.services.async_register("ntfy", "publish", publish_to_ntfy)
    manual = yaml.parse_yaml(Path(folder, "configuration.yaml").read_text())
    assert await setup.async_setup_component(hass, "automation", manual)
    await hass.async_start()
    return hass


def survey(hass: core.HomeAssistant) -> dict[str, Any]:
    entities = {}
    devices = set()
    for entry in entity_registry.async_get(hass).entities.values():
        state = hass.states.get(entry.entity_id)
        entities[entry.entity_id] = {
            "state": state and state.state,
            "class": entry.original_device_class,
            "disabled": entry.disabled,
            "category": entry.entity_category,
            "attributes": state and state.attributes,
        }
        devices.add(device_registry.async_get(hass).async_get(entry.device_id).name)
    return {
        "devices": sorted(devices),
        "entities": entities,
        "notices": NOTICES,
        "attachments": ATTACHMENTS,
    }


async def compile_statistics(hass: core.HomeAssistant, since: datetime) -> None:
    """Has the recorder do now what it would do every five minutes, up to the end of this hour."""
    period = timedelta(minutes=5)
    start = since.replace(minute=0, second=0, microsecond=0)
    end = datetime.now(UTC).replace(minute=0, second=0, microsecond=0) + timedelta(hours=1)
    instance = recorder.get_instance(hass)
    await instance.async_block_till_done()
    for number in range((end - start) // period):
        instance.queue_task(tasks.StatisticsTask(start + number * period, False))
    await instance.async_block_till_done()


async def energy_dashboard(hass: core.HomeAssistant, request: dict[str, Any]) -> dict[str, Any]:
    """Gives the dashboard its sources. Returns what it finds wrong with them, and each one's sum
    over the days since a time."""
    since = datetime.fromtimestamp(request["since"], UTC)
    await compile_statistics(hass, since)
    preferences = {"energy_sources": energy_data.ENERGY_SOURCE_SCHEMA(request["sources"])}
    await (await energy_data.async_get_manager(hass)).async_update(preferences)
    hass.data.setdefault("energy", {"cost_sensors": {}})
    issues = (await energy_validation.async_validate(hass)).as_dict()["energy_sources"]
    meters = {source["stat_energy_from"] for source in request["sources"]}
    days = await recorder.get_instance(hass).async_add_executor_job(
        statistics.statistics_during_period, hass, since, None, meters, "day", None, {"change"}
    )
    sums = {meter: sum(day["change"] for day in rows) for meter, rows in days.items()}
    return {"issues": [[issue["type"] for issue in each] for each in issues], "sums": sums}


async def answer(hass: core.HomeAssistant, request: dict[str, Any]) -> dict[str, Any]:
    if "press" in request:
        await hass.services.async_call("button", "press", {"entity_id": request["press"]}, True)
    if "toggle" in request:
        await hass.services.async_call("switch", "toggle", {"entity_id": request["toggle"]}, True)
    if "enable" in request:
        entity_registry.async_get(hass).async_update_entity(request["enable"], disabled_by=None)
    if "commit" in request:
        await recorder.get_instance(hass).async_block_till_done()
    if "sources" in request:
        return await energy_dashboard(hass, request)
    if "image" in request:
        picture = await image.async_get_image(hass, request["image"])
        return {"type": picture.content_type, "start": picture.content[:2].hex()}
    return survey(hass)


async def main() -> None:
    hass = await start(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
    while line := await asyncio.to_thread(sys.stdin.readline):
        print(json.dumps(await answer(hass, json.loads(line))), flush=True)
    await hass.async_stop()


logging.basicConfig(level=logging.WARNING)
sys.addaudithook(keep_to_loopback)
asyncio.run(main())
