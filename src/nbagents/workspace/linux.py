"""What the Linux kernel enforces on a script: Landlock, a system call filter and fewer privileges."""

import ctypes
import errno
import os
import platform
import signal
import stat
import struct
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from nbagents.workspace.control_folder import SandboxSpec

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_PATH_BENEATH = 1
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR, _REMOVE_DIR, _REMOVE_FILE = (1 << bit for bit in range(6))
_MAKE_DIR, _MAKE_FILE, _REFER, _TRUNCATE = 1 << 7, 1 << 8, 1 << 13, 1 << 14
_READ = _EXECUTE | _READ_FILE | _READ_DIR
# No symlinks, pipes or devices: the host opens what a script leaves behind.
_WRITE = _READ | _WRITE_FILE | _REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_FILE | _REFER | _TRUNCATE
_FILE_RIGHTS = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE

_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_CHILD_SUBREAPER, _PR_SET_NO_NEW_PRIVS = 1, 22, 36, 38
_IO_URING_SETUP, _FCHMODAT2 = 425, 452
# By machine: its audit number, socket(), and the calls of the chmod and chown families.
_SYSTEM_CALLS = {
    "x86_64": (0xC000003E, 41, (90, 91, 92, 93, 94, 260, 268, _FCHMODAT2)),
    "aarch64": (0xC00000B7, 198, (52, 53, 54, 55, _FCHMODAT2)),
}


def landlock_version() -> int:
    """The kernel's version of Landlock, or 0 where there is none."""
    if sys.platform != "linux":
        return 0
    try:
        return _call("syscall", _CREATE_RULESET, 0, 0, 1)
    except OSError:
        return 0


def can_filter_calls() -> bool:
    return platform.machine() in _SYSTEM_CALLS and sys.maxsize > 2**32


def adopt_orphans() -> None:
    """Keeps descendants under this process when they start their own session or lose their parent."""
    _call("prctl", _PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def die_with_parent() -> None:
    _call("prctl", _PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


def confine(spec: SandboxSpec) -> None:
    """Holds this process and all that it starts to `spec`, for good."""
    # The rules bind the calling thread and its offspring, so there must be no other yet.
    if len(list(Path("/proc/self/task").iterdir())) != 1:
        raise RuntimeError("a thread started before the script was confined")
    _call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    _restrict_access(spec)
    if can_filter_calls():
        _filter_calls(spec.network)
    if os.geteuid() == 0:
        _drop_capabilities()


def _restrict_access(spec: SandboxSpec) -> None:
    files, network, scopes = (_handled_rights(field) for field in range(3))
    ruleset = _create_ruleset(files, 0 if spec.network else network, scopes)
    _allow(ruleset, [*spec.readable, "/proc/self"], _READ & files)
    _allow(ruleset, spec.writable, _WRITE & files)
    _call("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _create_ruleset(*rights: int) -> int:
    attributes = struct.pack("3Q", *rights)
    return _call("syscall", _CREATE_RULESET, attributes, len(attributes), 0)


def _handled_rights(field: int) -> int:
    """Asks the kernel, bit by bit, so that rights newer than this code are withheld too."""
    for bit in range(64):
        try:
            os.close(_create_ruleset(*(1 << bit if place == field else 0 for place in range(3))))
        except OSError:
            break
    return (1 << bit) - 1


def _allow(ruleset: int, paths: Iterable[str], rights: int) -> None:
    for path in paths:
        try:
            handle = os.open(path, os.O_PATH)
        except OSError:
            continue
        granted = rights if stat.S_ISDIR(os.fstat(handle).st_mode) else rights & _FILE_RIGHTS
        _call("syscall", _ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", granted, handle), 0)
        os.close(handle)


def _filter_calls(network: bool) -> None:
    """Landlock ignores chmod, chown and some kinds of socket (before version 10, all but TCP)."""
    load, if_equal, if_at_least, give = 0x20, 0x15, 0x35, 0x06
    allow, skip = 0x7FFF0000, 0x00050000
    refuse = skip | errno.EACCES
    machine, socket_call, mode_calls = _SYSTEM_CALLS[platform.machine()]
    # Mode changes succeed without effect, since copying a file asks for one.
    answers = dict.fromkeys(mode_calls, skip) | {_IO_URING_SETUP: refuse}
    if not network:
        answers[socket_call] = refuse
    program = [(load, 0, 0, 4), (if_equal, 1, 0, machine), (give, 0, 0, refuse)]
    program += [(load, 0, 0, 0), (if_at_least, 0, 1, 0x40000000), (give, 0, 0, refuse)]  # x32's numbers
    for number, answer in answers.items():
        program += [(if_equal, 0, 1, number), (give, 0, 0, answer)]
    program.append((give, 0, 0, allow))
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *line) for line in program))
    _call("prctl", _PR_SET_SECCOMP, 2, struct.pack("HP", len(program), ctypes.addressof(code)), 0, 0)


def _drop_capabilities() -> None:
    """Root keeps only its way past file modes, which a container's mounted folders need."""
    header = struct.pack("Ii", 0x20080522, 0)
    sets = ctypes.create_string_buffer(24)
    _call("capget", header, ctypes.addressof(sets))
    kept = struct.unpack("6I", sets.raw)[1] & 1 << 1
    _call("capset", header, struct.pack("6I", kept, kept, 0, 0, 0, 0))


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def _call(function: str, *arguments: int | bytes) -> int:
    converted = (item if isinstance(item, bytes) else ctypes.c_long(item) for item in arguments)
    result: int = getattr(_libc(), function)(*converted)
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")
    return result
