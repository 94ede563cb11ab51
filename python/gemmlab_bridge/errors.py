"""Errors, and how they are put to the user."""

from __future__ import annotations

import linecache
import os
import sysconfig
import traceback
from pathlib import Path
from typing import Any, Optional, Tuple

Place = Tuple[str, Optional[int]]  # a file and a line

LONGEST_MESSAGE = 600
# It includes __main__.py, which `multiprocessing` lists again as a newly imported module.
OWN_FOLDER = Path(__file__).resolve().parents[1]


class Refusal(Exception):
    """Its message is all that the user needs."""


class Declined(Refusal):
    """The case cannot run here, and is skipped."""


class LazyResult(Refusal):
    """The work is left until after the clock has stopped, so the case is wrong."""


class BuildFailure(Refusal):
    """An extension does not compile."""


def is_users_file(path: str) -> bool:
    """Whether it exists, and belongs neither to gemmlab nor to an installed package."""
    return (
        os.path.exists(path)
        and not path.startswith(sysconfig.get_path("stdlib") + os.sep)
        and not {"site-packages", "dist-packages"} & set(path.split(os.sep))
        and not Path(path).resolve().is_relative_to(OWN_FOLDER)
    )


def causes_of(error: BaseException) -> list[BaseException]:
    """From the innermost. Triton wraps an error in a kernel, and the inner one knows the line."""
    return [*causes_of(error.__cause__), error] if error.__cause__ else [error]


def users_frames(error: BaseException) -> list[traceback.FrameSummary]:
    return [f for f in traceback.extract_tb(error.__traceback__) if is_users_file(f.filename)]


def place_in_triton_kernel(error: Any, files: list[str]) -> Place | None:
    """Triton's compiler has only the text of the function, and a line within that."""
    if not (getattr(error, "src", None) and hasattr(getattr(error, "node", None), "lineno")):
        return None
    heading = error.src.splitlines()[0].strip()
    for file in files:
        for number, line in enumerate(linecache.getlines(file)):
            if line.strip() == heading:
                return file, number + error.node.lineno
    return None


def located(outer: BaseException) -> tuple[BaseException, Place | None, str]:
    """The innermost error that is in the user's code, with its place and its message."""
    files = [frame.filename for frame in reversed(users_frames(outer))]
    causes = causes_of(outer)
    for error in causes:
        if isinstance(error, SyntaxError) and error.filename and is_users_file(error.filename):
            return error, (error.filename, error.lineno), error.msg
        if place := place_in_triton_kernel(error, files):
            return error, place, getattr(causes[0], "error_message", None) or str(causes[0])
        if frames := users_frames(error):
            # A bare assert has no message.
            last = frames[-1]
            return error, (last.filename, last.lineno), str(error) or last.line or ""
    return outer, None, str(outer)


def explained(outer: BaseException) -> str:
    """Gives text such as "ValueError at gemm.py:7: k is odd"."""
    if isinstance(outer, Refusal):
        return str(outer)
    error, place, message = located(outer)
    message = " ".join(message.split())
    if len(message) > LONGEST_MESSAGE:
        message = f"{message[: LONGEST_MESSAGE // 2]} ... {message[-LONGEST_MESSAGE // 2:]}"
    where = f" at {os.path.basename(place[0])}:{place[1]}" if place else ""
    return f"{type(error).__name__}{where}: {message}"
