"""What `import threadkeep` offers, and what it costs."""

import inspect
import subprocess
import sys
from typing import get_args, get_type_hints

from pydantic import BaseModel

import threadkeep


def models_in(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
        for field in annotation.model_fields.values():
            yield from models_in(field.annotation)
    elif annotation != threadkeep.Record:  # Exported as one union.
        for argument in get_args(annotation):
            yield from models_in(argument)


def test_every_type_in_the_clients_answers_is_exported():
    methods = [method for name, method in inspect.getmembers(threadkeep.Client, inspect.isfunction) if name[0] != "_"]
    returned = [get_type_hints(method, include_extras=True)["return"] for method in methods]
    models = {model for annotation in returned for model in models_in(annotation)}
    exported = [getattr(threadkeep, name) for name in threadkeep.__all__]
    assert threadkeep.Quote in models
    assert [model for model in models if model not in exported] == []


def test_importing_the_package_loads_none_of_them():
    code = "import sys, threadkeep; print(*(m for m in sys.modules if m.startswith(('threadkeep', 'pydantic'))))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["threadkeep"]
