"""MiniStack on loopback, as an empty AWS account."""

import json
import os
import signal
import subprocess
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import boto3
import urllib3

from tests.deploy.rights import CallRecorder
from tests.harness.artifact import UV, run
from threadkeep_local.loopback import HOST, free_port

REGION = "eu-west-1"
_BRIDGES = Path(__file__).parent / "bridges"
_PACKAGES = ("--from", "ministack==1.5.33", "--with", "aws-sam-translator==1.115.0")


def eventually(look, seconds=180):
    """Returns the first answer of `look` that is true."""
    limit = time.monotonic() + seconds
    while not (seen := look()):
        assert time.monotonic() < limit, f"still {seen!r} after {seconds} s"
        time.sleep(0.5)
    return seen


class Emulator(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self._folder = folder
        self._port = free_port()
        self.url = f"http://{HOST}:{self._port}"
        self._session = boto3.Session("dummy", "dummy", region_name=REGION)

    def client(self, service):
        return self._session.client(service, endpoint_url=self.url)

    def environment(self):
        """Points `sam` and `threadkeep` at the emulator, and at nothing else."""
        return {
            "AWS_ENDPOINT_URL": self.url,
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": "dummy",
            "DOCKER_HOST": f"unix://{self._folder}/no-docker",
            "SAM_CLI_POLL_DELAY": "0.5",
            "__SAM_CLI_APP_DIR": str(self._folder),
        }

    def start(self, **function_variables):
        # Or `sam` would ask PyPI for its newest version.
        (self._folder / "metadata.json").write_text(json.dumps({"lastVersionCheck": time.time()}))
        self.recorder = self.enter_context(CallRecorder(self.url))
        where = ("python", "-c", "import sys; print(sys.executable)")
        python = run(UV, "tool", "run", "--python", "3.13", *_PACKAGES, *where).splitlines()[-1]
        variables = {
            "BIND_HOST": HOST,
            "GATEWAY_PORT": str(self._port),
            "MINISTACK_HOST": HOST,
            "MINISTACK_REGION": REGION,
            "SFTP_ENABLED": "0",  # These two listen on every interface, whatever BIND_HOST says.
            "IOT_MTLS_ENABLED": "0",
            "AWS_EC2_METADATA_DISABLED": "true",
            "HOME": str(self._folder),
            "TMPDIR": str(self._folder),
            "PYTHONPATH": str(_BRIDGES),
            "CALL_RECORDER_URL": self.recorder.url,
        }
        log = self._folder / "ministack.log"
        process = subprocess.Popen(
            [python, _BRIDGES / "start_ministack.py"],
            env=self.environment() | variables | function_variables,
            stdout=self.enter_context(log.open("w")),
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        self.callback(process.wait)
        self.callback(os.killpg, process.pid, signal.SIGKILL)  # Its functions too.

        def is_up():
            assert process.poll() is None, log.read_text()
            with suppress(urllib3.exceptions.HTTPError):
                return urllib3.request("GET", f"{self.url}/_ministack/health", retries=False).status == 200

        eventually(is_up)
