"""Gives a client's method what its definition in calls.py says, for `help`, `inspect` and mocks."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar, get_args

Method = TypeVar("Method", bound=Callable[..., Any])


def described_as(define: Callable[..., Any], method: Method, container: Any = None) -> Method:
    """The method, with the definition's name, docstring and arguments. `container` holds a listing's answers."""
    signature = inspect.signature(define)
    (answer,) = get_args(signature.return_annotation)
    returned = container[answer] if container else answer
    parameters = [inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD), *signature.parameters.values()]
    vars(method)["__signature__"] = signature.replace(parameters=parameters, return_annotation=returned)
    method.__annotations__ = define.__annotations__ | {"return": returned}
    method.__name__ = method.__qualname__ = define.__name__
    method.__doc__ = define.__doc__
    return method
