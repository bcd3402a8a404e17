"""Starting a script's keeper: as a fork of the warm helper, or in a fresh interpreter."""

import os
import select
import signal
import socket
import sys
from contextlib import suppress
from subprocess import DEVNULL, Popen

from nbagents.workspace.control_folder import ControlFolder
from nbagents.workspace.script_environment import PACKAGE


def start_worker(
    variables: dict[str, str], *args: str, stdin: int = DEVNULL, output: int = DEVNULL
) -> Popen[bytes]:
    return Popen(
        [sys.executable, "-P", "-m", "nbagents.workspace.worker", str(os.getpid()), *args],
        stdin=stdin,
        stdout=output,
        stderr=output,
        env=variables,
        cwd=PACKAGE,  # Not the project, whose matplotlibrc would be read.
        start_new_session=True,  # An interrupt is for the host, which ends its scripts in order.
    )


class WarmHelper:
    """A process that imports `warm_up` and is forked for each script. It sees neither data nor keys."""

    def __init__(self, variables: dict[str, str], warm_up: str) -> None:
        self._channel, far_end = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with far_end:
            self._process = start_worker(variables, "serve", warm_up, stdin=far_end.fileno())

    def is_ready(self, seconds: float) -> bool:
        """Waits until it has warmed up or died. Its one message is left unread, so this stays true."""
        poll = select.poll()
        poll.register(self._channel, select.POLLIN)
        return bool(poll.poll(seconds * 1000))

    def submit(self, control: ControlFolder, output: int) -> bool:
        """Has the helper fork a keeper for the script. False if the helper is gone."""
        try:
            socket.send_fds(self._channel, [os.fsencode(control.path)], [output])
        except OSError:
            return False
        return True

    def close(self) -> None:
        self._channel.close()
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
