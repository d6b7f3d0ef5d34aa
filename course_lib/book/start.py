"""`course start`: opens a learner's notebooks in JupyterLab."""

import contextlib
import os
import subprocess
import sys
from pathlib import Path


def open_lab(folder: Path, first: str) -> int:
    """Run JupyterLab in `folder` until the learner shuts it down."""
    command = [sys.executable, "-m", "jupyterlab", f"--LabApp.default_url=/lab/tree/{first}"]
    if sys.platform != "win32" and os.geteuid() == 0:  # as in a container
        command.append("--allow-root")
    # Prefer this environment's kernel: another installation's `python3` would lack the course.
    lab = subprocess.Popen(command, cwd=folder, env={**os.environ, "JUPYTER_PREFER_ENV_PATH": "1"})
    while True:
        with contextlib.suppress(KeyboardInterrupt):  # JupyterLab asks before it stops
            return lab.wait()
