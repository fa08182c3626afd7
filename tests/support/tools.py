"""Programs that some tests need and `make test` does not install."""

import os
import shutil

import pytest


def missing(what):
    """Skip the test, except in CI, which installs everything."""
    if os.environ.get("CI"):
        pytest.fail(f"{what} is missing: a script in .ci/ must install it")
    pytest.skip(f"needs {what}")


def require(program):
    return shutil.which(program) or missing(program)
