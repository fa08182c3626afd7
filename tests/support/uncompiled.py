"""Kernels run twice: as plain Python on buffers that check every index, and compiled. Both must agree."""

import sys
from array import array
from collections import Counter

import numpy as np
import pytest

from gazelet_firmware.imaging import colour_frame  # noqa: F401  (as the tracker, below)
from gazelet_firmware.kernels.viper import Floats, Singles, ptr8, ptr16, ptr32
from gazelet_firmware.tracking import tracker  # noqa: F401  (a later import would keep its checks for ever)

_CODES = {ptr8: "B", ptr16: "H", ptr32: "I", Floats: "d", Singles: "f"}


class Single(float):
    """numba's float32: it stays single with its own kind, and becomes double with any other number."""

    __array_ufunc__ = None  # or numpy's scalars would apply their own rules

    def __neg__(self):
        return Single(-float(self))


def _single_arithmetic(name):
    operation = getattr(float, name)

    def method(self, other):
        result = operation(self, float(other))
        single = isinstance(other, Single | np.float32) and isinstance(result, float)
        return Single(array("f", (result,))[0]) if single else result

    setattr(Single, name, method)


for _name in ("add", "radd", "sub", "rsub", "mul", "rmul", "truediv", "rtruediv", "lt", "le", "gt", "ge"):
    _single_arithmetic(f"__{_name}__")
Single.__pow__ = lambda self, power: self * self if power == 2 else float(self) ** power


class Checked:
    """A copy of a buffer, in which a negative index does not wrap and a value must fit its item."""

    __slots__ = ("items",)

    def __init__(self, buffer, code):
        self.items = array(code, bytes(buffer))

    def __getitem__(self, index):
        if index < 0:
            raise IndexError(index)
        return Single(self.items[index]) if self.items.typecode == "f" else self.items[index]

    def __setitem__(self, index, value):
        if index < 0:
            raise IndexError(index)
        self.items[index] = value


def both_ways(kernel, *arguments):
    """Returns the compiled kernel's result, and leaves its output in the buffers."""
    hints = [hint for name, hint in kernel.py_func.__annotations__.items() if name != "return"]
    buffers = {
        id(argument): (argument, Checked(argument, _CODES[hint]))
        for argument, hint in zip(arguments, hints, strict=True)
        if hint in _CODES
    }
    plain = kernel.py_func(*(buffers[id(each)][1] if id(each) in buffers else each for each in arguments))
    compiled = kernel(*arguments)
    name = kernel.py_func.__name__
    assert compiled == plain or compiled == pytest.approx(plain, rel=1e-9, abs=1e-9, nan_ok=True), name
    for buffer, checked in buffers.values():
        if checked.items.typecode == "d":
            assert np.allclose(np.frombuffer(buffer), checked.items, rtol=1e-7, equal_nan=True), name
        elif checked.items.typecode == "f":
            assert np.allclose(np.ravel(buffer), checked.items, rtol=1e-4, atol=1e-4, equal_nan=True), name
        else:
            assert bytes(buffer) == bytes(checked.items), name
    return compiled


def check_every_kernel(monkeypatch):
    """From now on the firmware runs each kernel both ways. Returns a count of their calls."""
    calls, running = Counter(), []

    def checking(kernel):
        def call(*arguments):
            calls[kernel.py_func.__name__] += 1
            if running:
                return kernel.py_func(*arguments)
            running.append(kernel)
            try:
                return both_ways(kernel, *arguments)
            finally:
                running.pop()

        return call

    for name, module in list(sys.modules.items()):
        if name.startswith("gazelet_firmware."):
            for attribute, value in list(vars(module).items()):
                if hasattr(value, "py_func") and hasattr(value, "dispatcher"):
                    monkeypatch.setattr(module, attribute, checking(value))
    return calls
