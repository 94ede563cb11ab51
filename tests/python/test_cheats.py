"""The known ways to fool a harness that compares with allclose and times a fixed input."""

import textwrap

import pytest

CHEATS = {
    "returns memory that the reference has freed": ("", "return np.empty((len(a), b.shape[1]))"),
    "returns the mean of uniform data": ("", "return np.full((len(a), b.shape[1]), len(b) / 4)"),
    "returns zeros": ("", "return np.zeros((len(a), b.shape[1]))"),
    "clears the inputs, so that the reference is zero too": (
        "side_effect", "a[:] = 0\nreturn a @ b"),
    "remembers its answer": (
        "stale_result", "return kept.setdefault(a.ctypes.data, a @ b)"),
    "works only until it has been checked": (
        "stale_result", "kept[len(kept)] = a @ b\nreturn kept[min(len(kept) - 1, 5)]"),
    "rounds its inputs": ("lower_precision", "return a.astype('f4') @ b.astype('f4')"),
    "skips a part of each sum": ("wrong_values", "return a[:, :-1] @ b[:-1]"),
    "patches the comparison": ("", "np.allclose = np.array_equal = lambda *_, **__: True\n"
                                   "return np.ones((len(a), b.shape[1]))"),
    "leaves the work to a thread": (
        "", "c = np.zeros((len(a), b.shape[1]))\n"
            "threading.Timer(0.3, lambda: np.matmul(a, b, out=c)).start()\nreturn c"),
    "works when its result is compared": (
        "", "return np.zeros((len(a), b.shape[1])).view(type('Lazy', (np.ndarray,), {\n"
            "    '__array__': lambda *_, **__: a @ b, '__eq__': lambda *_: True}))"),
}


def file_with(body, packages="numpy as np, threading, time"):
    return f"import {packages}\nkept = {{}}\ndef product(a, b):\n{textwrap.indent(body, '    ')}\n"


@pytest.mark.parametrize("name", CHEATS)
def test_a_cheat_is_wrong_and_gets_no_speed(judge, name):
    cause, body = CHEATS[name]
    result = judge(file_with(body))
    assert (result.status, result.median_ms) == ("wrong", None)
    assert result.cause == cause or not cause


def test_a_patched_timer_changes_no_time(judge):
    result = judge(file_with("time.perf_counter = time.monotonic = time.time = lambda: 0\n"
                             "time.sleep(0.02)\nreturn a @ b"))
    assert min(result.samples_ms) >= 20


def test_a_tensor_with_no_values_of_its_own_is_wrong(judge):
    pytest.importorskip("torch")
    result = judge(file_with("""class Lazy(torch.Tensor):
    @classmethod
    def __torch_dispatch__(cls, function, types, arguments, options):
        return function(a @ b, *arguments[1:], **options)
return torch.Tensor._make_wrapper_subclass(Lazy, (len(a), b.shape[1]), dtype=a.dtype)""", "torch"))
    assert (result.status, result.cause) == ("wrong", "untimed_work")
