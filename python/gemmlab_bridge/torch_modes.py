"""PyTorch's switches and defaults belong to the process, and each kernel needs its own.

Otherwise one file that turns TF32 on would make another file's kernel wrong.
"""

from __future__ import annotations

import sys
from typing import Any, Dict, Optional

Modes = Optional[Dict[str, Any]]  # None stands for PyTorch's defaults

# In the order in which they must be set. A release of PyTorch has only some of them.
SWITCHES = (
    "fp32_precision",
    "cuda.matmul.fp32_precision",
    "mkldnn.matmul.fp32_precision",
    "cuda.matmul.allow_fp16_accumulation",
    "cuda.matmul.allow_fp16_reduced_precision_reduction",
    "cuda.matmul.allow_bf16_reduced_precision_reduction",
)
OLDER_SWITCH = "float32_matmul_precision"

defaults: dict[str, Any] = {}


def place_of(switch: str) -> tuple[Any, str]:
    *path, name = switch.split(".")
    owner = sys.modules["torch"].backends
    for step in path:
        owner = getattr(owner, step, None)
    return owner, name


def tensor_defaults() -> dict[str, Any]:
    probe = sys.modules["torch"].empty(0)
    return {"dtype": probe.dtype, "device": probe.device}


def current() -> Modes:
    if not defaults:
        return None
    modes = {switch: getattr(*place_of(switch)) for switch in SWITCHES if switch in defaults}
    modes.update(tensor_defaults())
    try:
        modes[OLDER_SWITCH] = sys.modules["torch"].get_float32_matmul_precision()
    except RuntimeError:  # it refuses once a newer switch has been used
        modes[OLDER_SWITCH] = defaults[OLDER_SWITCH]
    return modes


def note_defaults() -> None:
    """To be called as soon as torch has been imported."""
    defaults.update({s: getattr(*place_of(s)) for s in SWITCHES if hasattr(*place_of(s))})
    defaults.update(tensor_defaults())
    defaults[OLDER_SWITCH] = sys.modules["torch"].get_float32_matmul_precision()


def restore(modes: Modes) -> None:
    modes = modes or defaults
    if not modes or modes == current():
        return
    torch = sys.modules["torch"]
    torch.set_default_dtype(modes["dtype"])
    torch.set_default_device(None if modes["device"] == defaults["device"] else modes["device"])
    torch.set_float32_matmul_precision(modes[OLDER_SWITCH])
    for switch in SWITCHES:
        if switch in modes:
            owner, name = place_of(switch)
            setattr(owner, name, modes[switch])
