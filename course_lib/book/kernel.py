"""A Jupyter kernel that writes down which parts of the library it reads.

It is run as a script, so that it is watching before any of the library is imported. Its log gets
a line for each file that is run or opened, and for each folder that is listed.
"""

import os
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

LOG_VARIABLE = "COURSE_KERNEL_LOG"
#: The line for a kernel that may have used the library in a way that cannot be seen from here.
EVERYTHING = "*"

# multiprocessing starts its processes without an event, so importing that part has to count.
_SPAWNING = {"multiprocessing.popen_spawn_posix", "multiprocessing.popen_forkserver"}
_READING = {"open", "os.listdir", "os.scandir"}
_STARTING = {
    *("subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn"),
    *("os.fork", "os.forkpty", "_winapi.CreateProcess"),
}


def watcher(package: str, log: str) -> Callable[[str, tuple[Any, ...]], None]:
    """An audit hook. Python calls it before each event that reaches outside the interpreter."""
    inside = os.path.join(package, "")

    def note(line: str) -> None:
        with open(log, "a", encoding="utf-8") as file:  # anew, as a forked child closes its files
            file.write(f"{line}\n")

    def read(given: Any) -> None:
        try:
            paths = {f(os.fsdecode(given)) for f in (os.path.abspath, os.path.realpath)}
        except (TypeError, ValueError, OSError):  # a descriptor, or no path at all
            return
        for path in paths:
            if path == package or path.startswith(inside):
                note(os.path.relpath(path, package))

    def hook(event: str, args: tuple[Any, ...]) -> None:
        if event == "exec":  # a module, even one that was loaded from its bytecode
            read(getattr(args[0], "co_filename", None))
        elif event in _READING:
            read(args[0])
        elif (event == "import" and args[0] in _SPAWNING) or (
            event in _STARTING and not _is_importing_another_library(sys._getframe())
        ):
            note(EVERYTHING)

    return hook


def _is_importing_another_library(frame: FrameType | None) -> bool:
    """Several start a process as they load, to ask about fonts or the processor."""
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    package = str(frame.f_globals.get("__name__")).partition(".")[0] if frame else None
    return package not in (None, "__main__", "course_lib")


def _main() -> None:
    from ipykernel.kernelapp import launch_new_instance

    package = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
    if os.path.dirname(package) not in sys.path:  # the very library that the cache will look at
        sys.path.insert(0, os.path.dirname(package))
    sys.addaudithook(watcher(package, os.environ[LOG_VARIABLE]))
    launch_new_instance()


if __name__ == "__main__":
    _main()
