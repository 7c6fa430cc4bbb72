"""Runs `python -m MODULE` by forking a process that has already imported the service.

Imports are most of the cost of a start, and the tests start hundreds of processes. A forked one still has its
own arguments, environment, folder, output, process group and exit status. The children that it starts, such
as the API nodes of `serve`, are fresh interpreters.
"""

import gc
import json
import os
import runpy
import select
import socket
import struct
import subprocess
import sys
from contextlib import suppress
from functools import cache
from importlib import import_module

_ENTRY_POINTS = ("services.cli", "services.api.uvicorn.server", "services.worker.process")
_READ_AT_START = ("PYTHON", "LANG", "LC_")
_NUMBER = struct.Struct("i")


def can_fork(overrides):
    """False if a variable is overridden that Python reads only as it starts, or where forking is unsafe."""
    return sys.platform == "linux" and not any(name.startswith(_READ_AT_START) for name in overrides)


class Forked:
    """The part of `subprocess.Popen` that tests use. The `arguments` begin with the module's name."""

    def __init__(self, arguments, *, env, cwd, stdout, stderr):
        self._arguments, self._status = arguments, None
        self._line, far_end = socket.socketpair()
        with far_end:
            socket.send_fds(_server()[1], [b"."], [far_end.fileno(), stdout.fileno(), stderr.fileno()])
        self._line.sendall(json.dumps([arguments, env, os.path.realpath(cwd or ".")]).encode())
        self._line.shutdown(socket.SHUT_WR)
        self.pid = self._receive()

    def poll(self):
        with suppress(subprocess.TimeoutExpired):
            return self.wait(0)
        return None

    def wait(self, timeout):
        if self._status is None:
            readable = select.poll()
            readable.register(self._line, select.POLLIN)
            if not readable.poll(timeout * 1000):
                raise subprocess.TimeoutExpired(self._arguments, timeout)
            self._status = self._receive()
            self._line.close()
        return self._status

    def send_signal(self, signum):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signum)

    def _receive(self):
        received = self._line.recv(_NUMBER.size, socket.MSG_WAITALL)
        assert received, "the fork server has failed; its traceback is in the captured stderr"
        return _NUMBER.unpack(received)[0]


@cache
def _server():
    """This process's fork server, and the socket on which it takes requests. It ends when that closes."""
    requests, far_end = socket.socketpair()
    with far_end:
        process = subprocess.Popen(
            [sys.executable, "-P", __file__, str(far_end.fileno())],
            pass_fds=[far_end.fileno()],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        )
    return process, requests


def _fork_for_each(requests):
    """Returns only in a forked process, with the descriptors of its request."""
    with requests:
        while descriptors := socket.recv_fds(requests, 1, 3)[1]:
            if not os.fork():
                return descriptors
            for descriptor in descriptors:
                os.close(descriptor)
            with suppress(ChildProcessError):
                while os.waitpid(-1, os.WNOHANG)[0]:  # reaps those that have ended
                    pass
    os._exit(0)


def _become_the_command(line, stdout, stderr):
    """Forks again. The child reports its id and returns. The parent reports the child's exit status."""
    with socket.socket(fileno=line) as test, test.makefile("rb") as request:
        sys.argv[:], env, folder = json.load(request)
        if pid := os.fork():
            status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
            with suppress(OSError):
                test.sendall(_NUMBER.pack(status))
            os._exit(0)
        os.setsid()
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(env)
        for given, standard in ((stdout, sys.stdout), (stderr, sys.stderr)):
            os.dup2(given, standard.fileno())
            os.close(given)
        test.sendall(_NUMBER.pack(os.getpid()))


if __name__ == "__main__":
    for module in _ENTRY_POINTS:
        import_module(module)
    gc.freeze()  # or each child's first collection would copy the whole heap
    _become_the_command(*_fork_for_each(socket.socket(fileno=int(sys.argv[1]))))
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
