"""Notebooks made of random habits get the verdicts that `check` gives them in real IPython."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "habits.py"
pytestmark = pytest.mark.slow


def tally(*options):
    command = [sys.executable, SCRIPT, "40", *options]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert printed.startswith("{"), printed
    counts = json.loads(printed)
    assert counts["passed by check"] > 20 and counts["failed by check"] > 10
    return counts


def test_in_a_sandbox_every_verdict_agrees(confined):
    counts = tally()
    assert counts["agree"] + counts.get("agree, flagged", 0) == 80
    assert counts["agree"] > 75


@pytest.mark.skipif(sys.platform != "linux", reason="The comparison forks IPython.")
def test_without_one_each_that_differs_is_flagged():
    counts = tally("--no-sandbox", "--first", "40")
    assert "differ" not in counts
    assert counts["agree"] > 0 and counts["agree"] + counts["agree, flagged"] > 60
