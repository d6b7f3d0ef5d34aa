"""How answers' processes are started and fenced in on this machine."""

import os
import shutil
import site
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from course_lib._bundle import PACKAGE
from course_lib.sandbox.confine import NOBODY, SCRATCH, can_give_up_root
from course_lib.sandbox.limits import Limits


@dataclass(frozen=True)
class Isolation:
    sandbox: tuple[str, ...] = ()
    """The bubblewrap command that the worker runs under, if any."""
    fork: bool = sys.platform == "linux"
    """Forking is far faster than starting Python, but only safe on Linux once NumPy is loaded."""
    as_nobody: bool = False
    """For a container in which we are root and bubblewrap cannot run."""

    @property
    def confines(self) -> bool:
        return bool(self.sandbox) or (self.as_nobody and can_give_up_root())


def sandboxes(limits: Limits, secret: Sequence[Path]) -> Iterator[Isolation]:
    """The sandboxes worth trying, fastest first. Neither shows the `secret` files and folders.

    The first keeps one sandbox and makes new namespaces in it for each answer. Some systems
    forbid that nesting, so the second makes a whole sandbox for each answer.
    """
    bubblewrap = shutil.which("bwrap") if sys.platform == "linux" else None
    if bubblewrap is None:
        return
    command = [bubblewrap, "--unshare-all", "--unshare-user", "--die-with-parent", "--new-session"]
    command += ["--uid", str(NOBODY), "--gid", str(NOBODY), "--cap-drop", "ALL"]
    command += ["--proc", "/proc", "--dev", "/dev", "--remount-ro", "/dev", *_view(secret)]
    end = ["--chdir", SCRATCH, "--setenv", "TMPDIR", SCRATCH, "--remount-ro", "/"]
    yield Isolation((*command, "--dir", SCRATCH, *end), fork=True)
    scratch = ["--size", str(limits.output), "--tmpfs", SCRATCH]
    yield Isolation((*command, *scratch, "--remount-ro", "/proc", *end), fork=False)


def library_paths() -> list[str]:
    """Where the worker imports from: installed libraries, never the folder that we are in."""
    installed = [
        *site.getsitepackages(),
        site.getusersitepackages(),
        str(Path(np.__file__).parents[1]),
    ]
    return [path for path in dict.fromkeys(installed) if path in sys.path]


def _view(secret: Sequence[Path]) -> list[str]:
    """Python, the libraries and this package, read-only, and nothing else."""
    wanted = [
        *("/usr/lib", "/usr/lib64", "/usr/local/lib", "/lib", "/lib64", "/etc/ld.so.cache"),
        *("/etc/alternatives", Path(sys.base_prefix, "lib"), sysconfig.get_path("stdlib")),
        *(Path(sys.prefix, "pyvenv.cfg"), *library_paths(), PACKAGE),
    ]
    shown = [Path(path) for path in dict.fromkeys(map(str, wanted)) if os.path.exists(path)]
    options = [word for path in shown for word in ("--ro-bind", str(path), str(path))]
    real = os.path.realpath(sys.executable)
    options += ["--ro-bind", real, real]
    if real != sys.executable:
        options += ["--symlink", real, sys.executable]
    for hidden in (path.resolve() for path in secret if path.exists()):
        for folder in (path for path in shown if hidden.is_relative_to(path.resolve())):
            inside = str(folder / hidden.relative_to(folder.resolve()))
            cover = (
                ["--tmpfs", inside, "--remount-ro"]
                if hidden.is_dir()
                else ["--ro-bind", os.devnull]
            )
            options += [*cover, inside]
    return options
