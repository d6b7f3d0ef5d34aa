"""Runs one notebook in a kernel of its own."""

import asyncio
import contextlib
import os
import re
import sys
import tempfile
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbclient.util import ensure_async

from course_lib._errors import CourseError
from course_lib._lesson import FULL_VARIABLE
from course_lib.book import kernel

# Small models gain little from more threads, and chapters run side by side instead. One thread
# also makes the trained weights independent of the number of cores.
_THREADS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "TF_NUM_INTRAOP_THREADS",
    "TF_NUM_INTEROP_THREADS",
)
ONE_THREAD = dict.fromkeys(_THREADS, "1")


@dataclass(frozen=True)
class Run:
    outputs: list[list[Any]]
    """Those of each code cell."""
    used: set[str]
    """The library's files and folders that the kernel read, as `kernel` lists them."""


class _ThisPython(AsyncKernelManager):
    """Starts this interpreter, whatever the user's own `python3` kernel points to."""

    @property
    def kernel_spec(self) -> KernelSpec:
        argv = [sys.executable, "-P", kernel.__file__, "-f", "{connection_file}"]
        return KernelSpec(argv=argv, language="python", display_name="Python 3")


class _Client(NotebookClient):
    """Leaves Ctrl+C to the caller. nbclient's own handlers trip over each other when several
    notebooks run at once."""

    @contextlib.asynccontextmanager
    async def async_setup_kernel(self, **options: Any) -> AsyncIterator[None]:
        self.km = self.create_kernel_manager()
        try:
            await self.async_start_new_kernel(**options)
            await self.async_start_new_kernel_client()
            yield
        finally:
            if self.kc is not None:
                self.kc.stop_channels()
            if self.km.has_kernel:
                await ensure_async(self.km.shutdown_kernel(now=True))


def read_notebook(path: Path) -> Any:
    try:
        return nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError):
        raise CourseError(
            f"{path.name} is not a valid notebook. Restore it, or save it again from JupyterLab."
        ) from None


def code_cells(notebook: Any) -> list[Any]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


async def execute(path: Path, *, full: bool) -> Run:
    """Run every cell. A failing cell is reported by chapter and number."""
    notebook = read_notebook(path)
    environment = {**ONE_THREAD, **os.environ, FULL_VARIABLE: str(int(full))}
    started: list[int] = []
    client = _Client(
        notebook,
        kernel_manager_class=_ThisPython,
        timeout=None,
        startup_timeout=180,
        record_timing=False,
        coalesce_streams=True,
        on_cell_execute=lambda cell, cell_index: started.append(cell_index),
    )
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        log, folder = Path(scratch, "used.txt"), Path(scratch, "work")
        folder.mkdir()
        log.touch()
        environment[kernel.LOG_VARIABLE] = str(log)
        try:
            with open(os.devnull, "w") as silence:
                await client.async_execute(cwd=str(folder), env=environment, stderr=silence)
        except CellExecutionError as error:
            cause = f"{error.ename}: {error.evalue}".rstrip(": ")
            raise CourseError(_report(path, notebook, started[-1], cause)) from None
        except DeadKernelError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError from None  # nbclient reports this as a death too
            cause = "The kernel died, which most often means that memory ran out."
            raise CourseError(_report(path, notebook, started[-1], cause)) from None
        used = set(log.read_text(encoding="utf-8").splitlines())
    cells = code_cells(notebook)
    return Run([[out for out in cell.outputs if not _is_erased(out)] for cell in cells], used)


def _is_erased(output: Any) -> bool:
    """What a finished progress bar leaves."""
    return output.get("data") == {"text/plain": ""}


def _report(path: Path, notebook: Any, index: int, cause: str) -> str:
    cell = notebook.cells[index]
    trace = "\n".join(line for out in cell.outputs for line in out.get("traceback", []))
    marked = re.search(r"^-+> *(\d+) ", re.sub(r"\x1b\[[0-9;]*m", "", trace), re.MULTILINE)
    at = int(marked[1]) if marked else 0
    lines = [
        f"{'>' if n == at else ' '} {line}" for n, line in enumerate(cell.source.splitlines(), 1)
    ]
    listing = "\n".join(lines[max(0, at - 6) : max(at + 2, 8)])
    return (
        f"{path.name} failed in cell {index + 1}:\n\n{listing}\n\n{cause}\n\n"
        "Mend that cell, or the library code that it calls, and build again."
    )
