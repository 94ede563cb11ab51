"""The calls that a script makes."""

from __future__ import annotations

import os
import tempfile
import threading
from typing import Any, Iterable, Optional, Union

from gemmlab.request import matrix_files, source_file, words_for
from gemmlab.results import Result, Results
from gemmlab.runner import InputError, Runner

Source = Optional[Union[str, Iterable[str]]]

SOURCES_AT_ONCE = 64


class Bench:
    """Keeps the device, the vendor's library and the interpreter warm from call to call.

    Its keys are defaults for those of each call. Use it in a `with` statement, or close it.
    """

    def __init__(self, **keys: Any) -> None:
        self._defaults = keys
        self._runner: Runner | None = None
        self._lock = threading.Lock()  # two kernels that ran at once would spoil their times
        if keys.get("device") is not None:
            trial = {"device": keys["device"], "variants": "vendor", "n": 1, "dry_run": True}
            self._ask({"words": words_for("run", trial)})

    def run(self, *, source: Source = None, language: str | None = None, **keys: Any) -> Results:
        """Checks and times kernels. `source` is one as text, or several."""
        return self._judge("run", source=source, language=language, **keys)

    def check(self, *, source: Source = None, language: str | None = None, **keys: Any) -> Results:
        """Tries kernels on awkward cases, and times nothing."""
        return self._judge("check", source=source, language=language, **keys)

    def assert_right(self, **keys: Any) -> None:
        """Raises AssertionError unless each kernel passes `check`. Being skipped is no pass."""
        __tracebackhide__ = True  # for pytest
        if doubts := doubts_about(self.check(**keys)):
            raise AssertionError("\n".join(doubts))

    def close(self) -> None:
        """Frees the device. A later call starts again."""
        if self._runner is not None:
            self._runner.close()

    def __enter__(self) -> Bench:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _judge(self, command: str, **given: Any) -> Results:
        keys = overlaid(self._defaults, given)
        source, language = keys.pop("source", None), keys.pop("language", None)
        with self._lock, tempfile.TemporaryDirectory() as folder:
            if "inputs_from" in keys:
                keys["inputs_from"] = matrix_files(keys["inputs_from"], folder)
            if source is None:
                return self._results(command, keys)
            if "kernel" in keys:
                raise InputError("give either source or kernel")
            texts = [source] if isinstance(source, str) else list(source)
            return self._results_of_texts(command, keys, texts, language)

    def _results_of_texts(
        self, command: str, keys: dict[str, Any], texts: list[str], language: str | None
    ) -> Results:
        cache = self._ask({"cache": str(keys.get("cache_dir", ""))})[1]
        files = [source_file(text, language, cache) for text in texts]
        results = Results()
        for first in range(0, len(files), SOURCES_AT_ONCE):
            some = files[first:first + SOURCES_AT_ONCE]
            found = self._results(command, {**keys, "kernel": some})
            for index, file in enumerate(some, first):
                results += (of_text(result, texts[index], index)
                            for result in found if result.provenance["source"] == file)
            results += (result for result in found if result.provenance["source"] not in some)
            results.log += found.log
        return results

    def _results(self, command: str, keys: dict[str, Any]) -> Results:
        # Each result has its ratio to the vendor's library, and a search must not pick that.
        if "kernel" in keys and not keys.keys() & {"variant", "variants", "config", "cases"}:
            keys = {**keys, "variants": "!vendor"}
        records, _, log = self._ask({"words": words_for(command, keys)})
        results = Results(map(Result, records))
        results.log = log
        return results

    def _ask(self, request: dict[str, Any]) -> tuple[list[dict[str, Any]], Any, str]:
        if self._runner is None or not self._runner.is_usable():
            self.close()
            self._runner = Runner()
        return self._runner.ask(request)


def overlaid(defaults: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """A call's way of giving the sizes replaces the other ways in the defaults."""
    given = {name: value for name, value in given.items() if value is not None}
    ways = [{"m", "n", "k"}, {"shape"}, {"shapes"}, {"inputs_from"}]
    others = {name for way in ways if not way & given.keys() for name in way}
    replaced = others if any(way & given.keys() for way in ways) else set()
    return {name: value for name, value in defaults.items()
            if value is not None and name not in replaced} | given


def of_text(result: Result, text: str, index: int) -> Result:
    """The folder that its file was given is of no interest."""
    folder = os.path.dirname(result.provenance["source"]) + os.sep
    reason = result.reason and result.reason.replace(folder, "")
    return Result(result, reason=reason, source=text, source_index=index)


def doubts_about(results: Results) -> list[str]:
    """A kernel that only lacks its launcher's launch is left to the launcher's results."""
    kernels: dict[str, list[Result]] = {}
    for result in results:
        kernels.setdefault(f"{result.variant} {result.params} {result.dtype}", []).append(result)
    faults = [r for r in results if r.status not in ("pass", "skipped") or r.cause == "undecided"]
    for own in kernels.values():
        if not any(r.passed or r in faults or r.cause == "guessed_launch" for r in own):
            faults.append(own[0])
    if not faults and not any(result.passed for result in results):
        return [r.reason or "" for r in results[:1]] or ["no case ran"]
    return [
        f"{r.variant}: {r.status} ({r.cause}) at {r.m}x{r.n}x{r.k}: {r.reason}"
        + (f"\n  repeat: {r.repeat}" if r.repeat else "")
        for r in faults
    ]


def run(*, source: Source = None, language: str | None = None, **keys: Any) -> Results:
    """Checks and times kernels, given the keys of a config. For many calls, use a Bench."""
    with Bench() as bench:
        return bench.run(source=source, language=language, **keys)


def check(*, source: Source = None, language: str | None = None, **keys: Any) -> Results:
    """Tries kernels on awkward cases, given the keys of a config."""
    with Bench() as bench:
        return bench.check(source=source, language=language, **keys)


def assert_right(**keys: Any) -> None:
    """Raises AssertionError unless each kernel passes `check`. Being skipped is no pass."""
    __tracebackhide__ = True  # for pytest
    with Bench() as bench:
        bench.assert_right(**keys)
