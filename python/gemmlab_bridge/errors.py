"""Errors, and how they are put to the user."""

from __future__ import annotations

import os
import sysconfig
import traceback

LONGEST_MESSAGE = 600
OWN_FOLDER = os.path.dirname(os.path.abspath(__file__))


class Refusal(Exception):
    """Its message is all that the user needs."""


class Declined(Refusal):
    """The case cannot run here, and is skipped."""


def is_users_file(path: str) -> bool:
    """Whether it is source code that belongs to no installed package."""
    libraries = (sysconfig.get_path("stdlib") + os.sep, OWN_FOLDER + os.sep)
    return (
        os.path.isfile(path)
        and not path.startswith(libraries)
        and not {"site-packages", "dist-packages"} & set(path.split(os.sep))
    )


def first_cause(error: BaseException) -> BaseException:
    """Triton wraps an error in a kernel, and only the inner one knows its line."""
    inner = error.__cause__
    return first_cause(inner) if inner is not None and users_frames(inner) else error


def users_frames(error: BaseException) -> list[traceback.FrameSummary]:
    return [f for f in traceback.extract_tb(error.__traceback__) if is_users_file(f.filename)]


def explained(error: BaseException) -> str:
    """Gives text such as "ValueError at gemm.py:7: k is odd"."""
    if isinstance(error, Refusal):
        return str(error)
    error = first_cause(error)
    place, message = "", str(error)
    if isinstance(error, SyntaxError) and error.filename and is_users_file(error.filename):
        place, message = f" at {os.path.basename(error.filename)}:{error.lineno}", error.msg
    elif frames := users_frames(error):
        place = f" at {os.path.basename(frames[-1].filename)}:{frames[-1].lineno}"
        message = message or frames[-1].line or ""  # a bare assert has no message
    message = " ".join(message.split())
    if len(message) > LONGEST_MESSAGE:
        message = f"{message[: LONGEST_MESSAGE // 2]} ... {message[-LONGEST_MESSAGE // 2:]}"
    return f"{type(error).__name__}{place}: {message}"
