"""Settings for every test, including the notebooks that nbval runs."""

import functools
import os

import pytest
from hypothesis import settings

from course_lib.book.build import obstacle
from course_lib.book.execute import ONE_THREAD

# Workers run side by side, and nbval's kernels inherit this.
for variable, value in ONE_THREAD.items():
    os.environ.setdefault(variable, value)

settings.register_profile("course", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("course")

_obstacle = functools.cache(obstacle)


def pytest_itemcollected(item):
    if "browser" in getattr(item, "fixturenames", ()):
        item.add_marker("slow")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """Skip the cells of a notebook whose weights cannot be had."""
    if item.path.suffix == ".ipynb" and (reason := _obstacle(item.path)):
        pytest.skip(reason)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """With COURSE_NO_SKIPS=1, as in CI, a test that would be skipped fails instead."""
    report = yield
    if report.skipped and os.environ.get("COURSE_NO_SKIPS") == "1":
        report.outcome = "failed"
        report.longrepr = f"Skips are not allowed here: {report.longrepr}"
    return report
