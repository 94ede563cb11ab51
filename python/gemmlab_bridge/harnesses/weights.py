"""Puts gemmlab's B and bias in place of a layer's own, while its constructor runs.

The constructor may go on to copy or transpose them, so their offspring are followed.
"""

from __future__ import annotations

from typing import Any, Callable, Iterator

import torch
from torch.overrides import TorchFunctionMode

from gemmlab_bridge.devices import InPlaceOfCuda
from gemmlab_bridge.errors import Declined

INITIALISERS = {"uniform_", "normal_", "trunc_normal_", "fill_", "zero_", "constant_", "zeros_",
                "kaiming_uniform_", "kaiming_normal_", "xavier_uniform_", "xavier_normal_"}


def tensors_in(*things: Any) -> Iterator[Any]:
    for thing in things:
        if isinstance(thing, torch.Tensor):
            yield thing
        elif isinstance(thing, (list, tuple)):
            yield from tensors_in(*thing)
        elif isinstance(thing, dict):
            yield from tensors_in(*thing.values())
        elif isinstance(thing, torch.nn.Module):
            yield from tensors_in(vars(thing))


class Construction(TorchFunctionMode):  # type: ignore[misc]
    """Numbers the new parameters of more than one entry, and lets `values_for` replace them."""

    def __init__(self, values_for: Callable[[int, Any], Any]) -> None:
        super().__init__()
        self._values_for = values_for
        self.shapes: list[tuple[int, ...]] = []
        # For each storage, the numbers of the parameters that its values come from.
        self._origins: dict[Any, set[int]] = {}

    def origins_of(self, *things: Any) -> set[int]:
        found = (self._origins.get(one.untyped_storage(), ()) for one in tensors_in(*things))
        return set().union(*found)

    def made_by(self, constructor: Callable[[], Any], device: Any) -> Any:
        hook = torch.nn.modules.module.register_module_parameter_registration_hook(self._register)
        with hook, InPlaceOfCuda(device), torch.device(device), self:
            return constructor()

    def _register(self, _owner: Any, _name: str, parameter: Any) -> None:
        if parameter.numel() == 1 and parameter.dim() == 0 or self.origins_of(parameter):
            return
        parameter.data = self._values_for(len(self.shapes), parameter.data)
        self._origins[parameter.untyped_storage()] = {len(self.shapes)}
        self.shapes.append(tuple(parameter.shape))

    def __torch_function__(
        self, function: Any, _types: Any, arguments: Any = (), options: Any = None
    ) -> Any:
        name, given = function.__name__, list(tensors_in(arguments, options))
        if name in INITIALISERS and self.origins_of(given[0]):
            return given[0]
        result = function(*arguments, **(options or {}))
        if origins := self.origins_of(given[1:] if name == "copy_" else given):
            if not name.endswith("_like") and not name.startswith("new_"):
                self._origins.update({one.untyped_storage(): origins for one in tensors_in(result)})
        return result


class Plan:
    """Which of the parameters are the weight and the biases. `trouble` says what else there is."""

    def __init__(self, constructor: Callable[[], Any], k: int) -> None:
        trial = Construction(lambda _, values: values)
        kept = sorted(trial.origins_of(trial.made_by(constructor, "meta")))
        matrices = [at for at in kept if len(trial.shapes[at]) == 2 and k in trial.shapes[at]]
        self._weight = matrices[0] if matrices else -1
        shape = trial.shapes[self._weight] if matrices else (0, 0)
        self.is_n_by_k = shape[1] == k
        self.n = shape[0 if self.is_n_by_k else 1]
        vectors = [(self.n,), (1, self.n)]
        self.biases = [at for at in kept if at != self._weight and trial.shapes[at] in vectors]
        others = [trial.shapes[at] for at in kept
                  if at not in (self._weight, *self.biases) and set(trial.shapes[at]) != {1}]
        self.trouble = (f"has no weight with {k} inputs" if not matrices
                        else f"has a further parameter, of the shape {others[0]}" if others else "")

    def model(self, constructor: Callable[[], Any], weight: Any, bias: Any) -> Any:
        def values_for(number: int, own: Any) -> Any:
            if number == self._weight and own.shape != weight.shape:
                raise Declined(f"its weight has the shape {tuple(own.shape)}, and this case's has "
                               f"{tuple(weight.shape)}")
            if number == self._weight:
                return weight.clone(memory_format=torch.contiguous_format)
            if number not in self.biases:
                return own
            # Several biases take the entries in turn, so each matters and their sum is exact.
            share = torch.zeros(own.numel(), dtype=weight.dtype, device=weight.device)
            mine = slice(self.biases.index(number), None, len(self.biases))
            if bias is not None:
                share[mine] = bias[mine]
            return share.view(own.shape)

        return Construction(values_for).made_by(constructor, weight.device).to(weight.dtype)
