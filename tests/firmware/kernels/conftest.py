import pytest

from support.uncompiled import check_every_kernel


@pytest.fixture(autouse=True)
def kernel_calls(monkeypatch):
    """In this folder every kernel runs uncompiled as well, with each index checked."""
    return check_every_kernel(monkeypatch)
