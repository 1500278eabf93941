"""Cut botocore's data down to some services: `trim_botocore.py DATA_FOLDER SERVICE...`.

It describes all of AWS, with the manual, and a function parses what is left of that at every cold start.
"""

import gzip
import json
import shutil
import sys
from pathlib import Path
from typing import Any


def without_manual(node: dict[str, Any]) -> dict[str, Any]:
    """A request's field may be called `documentation` too, but it is then described by an object."""
    return {key: value for key, value in node.items() if key != "documentation" or not isinstance(value, str)}


def trim(data: Path, services: list[str]) -> None:
    for folder in data.iterdir():
        if folder.is_dir() and folder.name not in services:
            shutil.rmtree(folder)

    prefixes = set()
    for packed in list(data.glob("*/*/service-2.json.gz")):
        model = json.loads(gzip.decompress(packed.read_bytes()), object_hook=without_manual)
        prefixes.add(model["metadata"]["endpointPrefix"])
        packed.with_suffix("").write_text(json.dumps(model, separators=(",", ":")))
        packed.unlink()

    endpoints = json.loads((data / "endpoints.json").read_bytes())
    for partition in endpoints["partitions"]:
        partition["services"] = {name: found for name, found in partition["services"].items() if name in prefixes}
    (data / "endpoints.json").write_text(json.dumps(endpoints, separators=(",", ":")))


if __name__ == "__main__":
    trim(Path(sys.argv[1]), sys.argv[2:])
