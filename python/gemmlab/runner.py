"""The `gemmlab` program, as a child process that runs one command after another."""

from __future__ import annotations

import json
import os
import selectors
import subprocess
import sys
import weakref
from pathlib import Path
from typing import Any, NoReturn

MOST_LOG_BYTES = 1 << 20


class InputError(ValueError):
    """An argument is bad. A bad kernel is a result, and raises nothing."""


def program() -> Path:
    """A wheel has it inside this package. Elsewhere the package is in share/gemmlab/python."""
    package = Path(__file__).parent
    for prefix in (package / "tree", Path(os.path.normpath(package / "../../../.."))):
        if (found := Path(prefix, "bin", "gemmlab")).is_file():
            return found
    raise FileNotFoundError(f"{package} has no gemmlab program; install it with `pip install .`")


def environment() -> dict[str, str]:
    return {"GEMMLAB_PYTHON": sys.executable, **os.environ}


def main() -> NoReturn:
    """The command that pip installs."""
    os.execve(program(), ["gemmlab", *sys.argv[1:]], environment())


def stop(process: subprocess.Popen[bytes], owner: int) -> None:
    """It stops its own children, even in the middle of a command."""
    if os.getpid() == owner:  # and not a fork of it
        process.terminate()
        process.communicate()


class Runner:
    def __init__(self) -> None:
        self._origin = (os.getpid(), os.getcwd(), environment())
        pipe = subprocess.PIPE
        # In a session of its own, a Ctrl-C at the prompt does not reach it.
        self._process = subprocess.Popen(
            [program(), "serve"], stdin=pipe, stdout=pipe, stderr=pipe, env=environment(),
            start_new_session=True)
        self.close = weakref.finalize(self, stop, self._process, os.getpid())

    def is_usable(self) -> bool:
        """Whether it would do the same as a new one."""
        return (self._process.poll() is None
                and self._origin == (os.getpid(), os.getcwd(), environment()))

    def ask(self, request: dict[str, Any]) -> tuple[list[dict[str, Any]], Any, str]:
        """Returns the records, the answer and the log."""
        try:
            lines, log = self._exchange(json.dumps(request, ensure_ascii=False).encode() + b"\n")
        except BaseException:
            self.close()
            raise
        *records, last = map(json.loads, lines)
        if "error" in last:
            raise InputError(last["error"])
        return records, last["answer"], log

    def _exchange(self, request: bytes) -> tuple[list[bytes], str]:
        """An empty line ends the reply."""
        process = self._process
        assert process.stdin and process.stdout and process.stderr
        process.stdin.write(request)
        process.stdin.flush()
        reply, log = bytearray(), bytearray()
        with selectors.DefaultSelector() as pipes:
            pipes.register(process.stdout, selectors.EVENT_READ, reply)
            pipes.register(process.stderr, selectors.EVENT_READ, log)
            while ready := pipes.select(0 if reply.endswith(b"\n\n") else None):
                for pipe, _ in ready:
                    if not (chunk := os.read(pipe.fd, 1 << 16)):
                        raise RuntimeError(f"the gemmlab program ended with {process.wait()}:\n"
                                           + log.decode(errors="replace"))
                    pipe.data.extend(chunk)
                del log[:-MOST_LOG_BYTES]
                if reply.endswith(b"\n\n") and len(log) == MOST_LOG_BYTES:
                    break
        return [bytes(line) for line in reply.splitlines()[:-1]], log.decode(errors="replace")
