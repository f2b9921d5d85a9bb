"""What zones, framing and the flow filter make of the default pipeline's time."""

from footage import Footage
from program import Camstat
from tables import row, table
from timing import Bench

CLIPS = (("street", "grey"), ("quiet", "YUV 4:2:0"), ("foliage", "YUYV"))


def small_zone(keys: str) -> str:
    corners = ((0.53, 0.41), (0.67, 0.41), (0.67, 0.553), (0.53, 0.553))
    return f'zones=({{name="small"; polygon={corners}; {keys}}})'


def slanted_zones() -> str:
    slanted = [[(n, 0), (n + 1.4, 0.1), (n + 1, 1), (n + 0.2, 0.9)] for n in range(8)]
    polygons = [tuple((round(x / 8.4, 3), y) for x, y in corners) for corners in slanted]
    zones = (f'{{name="z{n}"; polygon={polygon}}}' for n, polygon in enumerate(polygons))
    return f"zones=({', '.join(zones)})"


GAUSS = 'filters=({type="gauss"; sigma=2})'
NO_BLOBS = 'metrics=["stats", "entropy", "edges"]'
VARIANTS = {
    "8 slanted zones": slanted_zones(),
    "a 2% zone with its own channel": small_zone('channel="red"'),
    "a 2% zone with its own filter": small_zone(GAUSS),
    "the same channel, with no blobs": small_zone(f'channel="red"; {NO_BLOBS}'),
    "the same filter, with no blobs": small_zone(f"{GAUSS}; {NO_BLOBS}"),
    "`reduce = 2`": "source.reduce=2",
    "`rotate = 90`": "source.rotate=90",
    "the flow filter": 'filters=({type="flow"})',
}


def run(bench: Bench, camstat: Camstat, footage: Footage) -> None:
    columns = []
    for scene, kind in CLIPS:
        clip = footage.clip(scene, kind)
        names = [name for name in VARIANTS if kind != "grey" or "channel" not in name]
        timers = (camstat.analyze_ms(clip, VARIANTS[name]) for name in names)
        default, *times = bench.in_turns(camstat.analyze_ms(clip), *timers)
        ratios = {name: ms / default for name, ms in zip(names, times, strict=True)}
        columns.append({"the default pipeline, ms": default, **ratios})
    title = "Times the default pipeline, at 1080p on one core"
    table(title, "", *(f"{kind}, {scene}" for scene, kind in CLIPS))
    for name in columns[-1]:
        row(name, *(column.get(name, "") for column in columns))
