"""With a year stored, any view or export of a month takes under 100 ms."""

import resource
import subprocess
import time

from harness import CAMSTAT, SMALL_AND_QUICK, environment, sets
from history_support import sum_of
from staged_history import stage
from website import Website

LIMIT = 0.1  # seconds
TRIES = 5


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def least(work, clock):
    """The least of a few tries is what a quiet machine takes."""

    def once():
        start = clock()
        work()
        return clock() - start

    return min(once() for _ in range(TRIES))


def test_a_month_of_a_year(tmp_path):
    with Website(tmp_path, "pattern", *SMALL_AND_QUICK, *sets("name=shop")) as site:
        site.wait_healthy()
        site.daemon.stop()
        staged = stage(site.daemon.state / "shop", days=365, crossings_a_day=1000, kept_days=89)
        size = (site.daemon.state / "shop/camstat.db").stat().st_size
        assert sum_of(site.daemon, "lines.door.in", since="365d") == staged.count("lines.door.in")
        times = {}

        def command(*words):
            line = [CAMSTAT, "history", *sets("name=shop"), "--from", "31d", *words]
            env = environment(site.daemon.env)
            times[" ".join(words)] = least(
                lambda: subprocess.run(line, env=env, stdout=subprocess.DEVNULL, check=True),
                children_seconds,
            )

        def page(path):
            def get():
                assert site.get(path).status == 200

            times[path] = least(get, time.monotonic)

        for view in ("--by=day", "--by=hour", "--by=minute", "--events"):
            for form in ((), ("--csv",), ("--json",)):
                command(view, *form)
        site.daemon.start()
        site.__enter__()
        site.wait_healthy()
        for ending in ("json", "csv"):
            for by in ("day", "hour", "minute"):
                page(f"/history.{ending}?from=31d&by={by}&path=lines,totals")
            page(f"/events.{ending}?from=31d")
        page("/spread.json?from=31d&path=lines.door&of=total")

    print(f"\na year takes {size / 2**20:.1f} MiB")
    for view, seconds in times.items():
        print(f"{seconds * 1000:6.1f} ms  {view}")
    assert max(times.values()) < LIMIT
