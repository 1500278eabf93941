"""A real `threadkeep dev` in a process of its own."""

import os
import re
import subprocess
import sys
import tempfile
import time

from tests.harness.api import HttpApi

THREADKEEP = (sys.executable, "-m", "threadkeep_cli")


def eventually(check, seconds=60):
    """Returns the first truthy result of `check`."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, f"still {result!r} after {seconds} s"
        time.sleep(0.05)
    return result


def clean_environment(**variables):
    """This process's environment, without the settings that a `service` fixture may have put there."""
    kept = ("THREADKEEP_CACHE_DIR", "THREADKEEP_STATE_DIR")
    own = ("THREADKEEP_", "OPENAI_", "POWERTOOLS_")
    return {name: value for name, value in os.environ.items() if name in kept or not name.startswith(own)} | variables


class Dev(HttpApi):
    """Starts on construction, and stops at the end of a `with`."""

    def __init__(self, data, model=None, command=THREADKEEP, environment=None, **popen):
        self.data = data
        self.model = model
        variables = {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": model.key} if model else {}
        variables |= environment or {}
        self._output = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            [*command, "dev", "--port", "0", "--data", data],
            env=clean_environment(**variables),
            stdout=self._output,
            stderr=self._output,
            **popen,
        )
        try:
            eventually(lambda: "Ctrl-C" in self.output or self.process.poll() is not None, seconds=600)
            assert self.process.poll() is None, self.output
        except BaseException:
            self.__exit__()
            raise
        key = variables.get("THREADKEEP_API_KEY") or re.search(r"API key +(\S+)", self.output)[1]
        super().__init__(re.search(r"running at (\S+)", self.output)[1], key)

    @property
    def output(self):
        return os.pread(self._output.fileno(), 1 << 20, 0).decode()

    def stop(self):
        self.process.terminate()
        return self.process.wait(60)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        self._output.close()
