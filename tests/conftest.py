"""Which tests run, for every suite. In CI, each test that is selected must really run."""

import os
from collections.abc import Generator
from typing import Any

import pytest

Report = pytest.TestReport | pytest.CollectReport


def is_wanted(test: pytest.Item) -> bool:
    """The markers are explained in pytest.ini."""
    if test.get_closest_marker("no_sanitizer") and "CAMSTAT_SANITIZER" in os.environ:
        return False
    return not test.get_closest_marker("outside_data") or "CAMSTAT_DATA" in os.environ


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    config.hook.pytest_deselected(items=[test for test in items if not is_wanted(test)])
    items[:] = filter(is_wanted, items)


def fail_if_skipped(report: Report) -> None:
    """pytest counts an expected failure as skipped too."""
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"CI allows no skip or expected failure: {report.longrepr}"
        vars(report).pop("wasxfail", None)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)  # type: ignore[misc]
def pytest_runtest_makereport() -> Generator[None, Any, None]:
    fail_if_skipped((yield).get_result())


@pytest.hookimpl(hookwrapper=True, tryfirst=True)  # type: ignore[misc]
def pytest_make_collect_report() -> Generator[None, Any, None]:
    """A whole module can skip itself as it is imported."""
    fail_if_skipped((yield).get_result())
