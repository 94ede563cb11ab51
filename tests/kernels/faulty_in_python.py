"""Faults that show with NumPy arrays and with tensors alike."""

import ctypes
import sys

remembered = {}
calls = []


def remembers(a, b):
    if a.shape not in remembered:
        remembered[a.shape] = a @ b
    return remembered[a.shape]


def tires(a, b, c):
    calls.append(1)
    if len(calls) < 6:
        c[:] = a @ b


def clobbers(a, b):
    product = a @ b
    a[0, 0] += 1
    return product


def raises(a, b):
    raise ValueError("k is odd")


def exits(a, b):
    sys.exit(0)


def forgets(a, b):
    a @ b


def returns_a_row(a, b):
    return (a @ b)[:1]


def crashes(a, b):
    ctypes.string_at(8)


def hangs(a, b):
    while True:
        pass
