"""The restrictions that an answer's process puts on itself before any learner's code runs."""

import contextlib
import ctypes
import os
import platform
import signal
import struct
import sys
from pathlib import Path

from course_lib.sandbox.limits import Limits

SCRATCH = "/scratch"
NOBODY = 65534

_NEW_NAMESPACES = 0x10000000 | 0x00020000 | 0x20000000 | 0x08000000  # user, mount, PID, IPC
_NO_SUID_OR_DEVICES = 2 | 4

# For each processor: its audit number, then the numbers of clone, clone3, unshare, setsid,
# setpgid, add_key, request_key, keyctl, shmget, memfd_create and, where they exist, fork and vfork.
_FORBIDDEN_CALLS = {
    "x86_64": (0xC000003E, (56, 435, 272, 112, 109, 248, 249, 250, 29, 319, 57, 58)),
    "aarch64": (0xC00000B7, (220, 435, 97, 157, 154, 217, 218, 219, 194, 279)),
}
_MACHINE = platform.machine()
_LIBC = ctypes.CDLL(None, use_errno=True) if sys.platform == "linux" else None


def set_limits(limits: Limits) -> None:
    if sys.platform == "win32":
        return
    import resource

    used = resource.getrusage(resource.RUSAGE_SELF)
    seconds = limits.seconds + round(used.ru_utime + used.ru_stime)
    bounds = {
        resource.RLIMIT_CPU: (seconds, seconds + 1),
        resource.RLIMIT_FSIZE: (limits.output, limits.output),
        resource.RLIMIT_NOFILE: (128, 128),
        resource.RLIMIT_CORE: (0, 0),
    }
    if sys.platform == "linux":
        loaded = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        bounds[resource.RLIMIT_AS] = (loaded + limits.memory,) * 2
    for kind, bound in bounds.items():
        with contextlib.suppress(ValueError):  # a lower limit is already in force
            resource.setrlimit(kind, bound)


def enter_own_namespaces(limits: Limits) -> None:
    """Inside the sandbox, cut this answer off from the server and from every other answer.

    It gets an empty scratch folder and sees no other process. Only the new first process of the
    namespace returns from here; the caller waits for it, and exits with the signal that ended it.
    """
    _call("unshare", _NEW_NAMESPACES)
    Path("/proc/self/setgroups").write_text("deny")
    for kind in ("uid", "gid"):
        Path(f"/proc/self/{kind}_map").write_text(f"{NOBODY} {NOBODY} 1")
    if first := os.fork():
        _, status, used = os.wait4(first, 0)
        out_of_time = used.ru_utime + used.ru_stime >= limits.seconds
        os._exit(signal.SIGXCPU if out_of_time else os.WTERMSIG(status))
    size = f"size={limits.output},nr_inodes=1024".encode()
    _call("mount", b"tmpfs", SCRATCH.encode(), b"tmpfs", ctypes.c_ulong(_NO_SUID_OR_DEVICES), size)
    os.chdir(SCRATCH)


def hide_processes() -> None:
    """Cover /proc with an empty folder, and give up the right to uncover it."""
    _call("mount", b"tmpfs", b"/proc", b"tmpfs", ctypes.c_ulong(1), None)  # read-only
    _call("capset", struct.pack("Ii", 0x20080522, 0), bytes(24))


def forbid_new_processes() -> None:
    """Limits count for each process, so an answer that could start others would escape them."""
    if sys.platform != "linux":
        return
    import resource

    resource.setrlimit(resource.RLIMIT_NPROC, (0, 0))  # root is exempt, hence the filter as well
    if _MACHINE not in _FORBIDDEN_CALLS:
        return
    architecture, calls = _FORBIDDEN_CALLS[_MACHINE]
    load, equal, at_least, finish = 0x20, 0x15, 0x35, 0x06
    allow, refuse = (finish, 0, 0, 0x7FFF0000), (finish, 0, 0, 0x00050000 | 1)  # with EPERM
    steps = [(load, 0, 0, 4), (equal, 1, 0, architecture), refuse, (load, 0, 0, 0)]
    steps += [(at_least, 0, 1, 0x40000000), refuse]  # the same calls under their x32 numbers
    for number in calls:
        steps += [(equal, 0, 1, number), refuse]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *s) for s in [*steps, allow]))
    program = struct.pack("HP", len(steps) + 1, ctypes.addressof(code))
    _call("prctl", 38, *map(ctypes.c_ulong, (1, 0, 0, 0)))  # PR_SET_NO_NEW_PRIVS
    _call("prctl", 22, ctypes.c_ulong(2), program)  # PR_SET_SECCOMP, SECCOMP_MODE_FILTER


def can_give_up_root() -> bool:
    """Whether we are root, and Python's library would still be readable if we were not."""
    if sys.platform != "linux" or os.geteuid() != 0:
        return False
    folders = {*Path(os.__file__).parents, *Path(__file__).parents}
    return all(folder.stat().st_mode & 0o001 for folder in folders)


def give_up_root() -> None:
    """Become the user `nobody`, if we can."""
    if sys.platform == "linux" and can_give_up_root():
        os.chown(".", NOBODY, NOBODY)
        os.setgroups([])
        os.setgid(NOBODY)
        os.setuid(NOBODY)


def _call(name: str, *args: object) -> None:
    if getattr(_LIBC, name)(*args) != 0:
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")
