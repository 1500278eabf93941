"""Python runs this at the start of each process of the emulator. It acts only in those that run a function."""

import os
import sys

if function := os.environ.get("AWS_LAMBDA_FUNCTION_NAME"):
    # MiniStack runs functions in its own Python, whose packages would hide one that the layer lacks.
    sys.path[:] = [folder for folder in sys.path if "site-packages" not in folder]
    # All functions have the same credentials here, so the address says who calls.
    os.environ["AWS_ENDPOINT_URL"] = f"{os.environ['CALL_RECORDER_URL']}/{function}"
