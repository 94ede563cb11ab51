"""One function on one case. Only `call` is timed."""

from __future__ import annotations

import threading
import time
from typing import Any

from gemmlab_bridge import torch_modes
from gemmlab_bridge.arrays import Arrays, Matrix
from gemmlab_bridge.errors import Refusal
from gemmlab_bridge.functions import ARRAYS, Function
from gemmlab_bridge.kernel_file import KernelFile

SECONDS_FOR_THREADS = 2


class Launch:
    def __init__(
        self, file: KernelFile, function: Function, arrays: Arrays, params: dict[str, int]
    ) -> None:
        self.arrays = arrays
        self._file, self._function, self._params, self._modes = file, function, params, file.modes
        self._values: dict[str, Any] = {}
        self._views: dict[str, Any] = {}
        self._places: list[object] = []
        self._operands: dict[str, Any] = {}
        self._result: Any = None  # kept until the worker has copied it
        self._is_first_call = True
        self._reshapes_views = False  # in place, as b.t_() does
        self._is_used = False  # whether the function has had these views
        self.failure: BaseException | None = None
        self.returns_result = "C" not in function.arguments.values()

    def make_ready(self, operands: dict[str, Any], stream: int) -> None:
        self._file.enter()
        self._reshapes_views |= self._places_of_views() != self._places
        if self._reshapes_views or operands != self._operands:
            self._bind(operands)
        self._result = None
        self.arrays.use_stream(stream)
        torch_modes.restore(self._modes)
        if self._function.habits.keeps_b:
            with self._file.surroundings():
                self._function.take_weights(self._values)
        self._earlier_threads = set(threading.enumerate())

    def call(self) -> int:
        """Returns the address of the dense result, or 0 if the function has filled C."""
        if self._is_used and self._reshapes_views:  # launches back to back share a make_ready
            self._bind(self._operands)
        self._is_used = True
        with self._file.surroundings():
            is_in_doubt = self._is_first_call and not self.returns_result
            result = self._call_and_see_if_it_fills_c() if is_in_doubt else self._call()
        if not self.returns_result:
            return 0
        if not self._has_shape_of_c(result):
            found = f"the shape {tuple(result.shape)}" if hasattr(result, "shape") else repr(result)
            raise Refusal(
                f"it returned {found[:60]}, and the product has the shape {tuple(self._c.shape)}"
            )
        self._result = self.arrays.dense(result, self._c, self._by_columns)
        return self.arrays.address_of(self._result)

    def settle(self) -> None:
        """Waits for threads that the call has left running, as they might spoil another case."""
        deadline = time.monotonic() + SECONDS_FOR_THREADS
        for thread in set(threading.enumerate()) - self._earlier_threads:
            # A pool's threads wait for more work, and never end.
            if not thread.name.startswith("ThreadPoolExecutor"):
                thread.join(max(0, deadline - time.monotonic()))
        self._modes = torch_modes.current()

    def _bind(self, operands: dict[str, Any]) -> None:
        self._operands, self._is_used = operands, False
        names = [name for name in ARRAYS if operands[name] is not None]
        self._views = {name: self.arrays.view(Matrix(**operands[name])) for name in names}
        self._places = self._places_of_views()
        self._values = values = {**operands, **self._params, **self._views}
        for name in ("alpha", "beta"):
            if isinstance(values[name], list):
                values[name] = complex(*values[name])
        self._call = self._function.bound_to(values)
        self._c = self.arrays.view(Matrix(**operands["C"]))
        self._by_columns = operands["layout"][2] == "c"

    def _places_of_views(self) -> list[object]:
        return [self.arrays.place_of(view) for view in self._views.values()]

    def _has_shape_of_c(self, result: Any) -> bool:
        return tuple(getattr(result, "shape", ())) == tuple(self._c.shape)

    def _call_and_see_if_it_fills_c(self) -> Any:
        """Like torch.addmm, a function may only read c, and return its result."""
        corner = self._c[(slice(16),) * len(self._c.shape)]
        before = repr(corner.tolist())  # as text, so that NaN equals NaN
        result = self._call()
        self._is_first_call = False
        self.returns_result = self._has_shape_of_c(result) and repr(corner.tolist()) == before
        return result
