"""Programs that some tests need beyond Python."""

import os
import shutil

import pytest


def require(program):
    """Returns the program's path. Without it the test is skipped, or in CI, fails."""
    path = shutil.which(program) or shutil.which(program, path="/usr/sbin")
    if not path:
        missing(program)
    return path


def missing(what):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{what} is not installed")
