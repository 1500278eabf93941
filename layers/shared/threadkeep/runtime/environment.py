"""How a setting is read and checked. This is the layer's only reader of the environment; `variables.py` lists them.

It does without pydantic, which the webhook function would otherwise import at every cold start.
"""

import math
import os
import re
from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from threadkeep.errors import Misconfigured

T_co = TypeVar("T_co", covariant=True)
Default = TypeVar("Default")


class Variable(Generic[T_co]):
    """One environment variable. It is read and checked each time that its value is asked for."""

    def __init__(self, name: str, meaning: str, default: T_co, parse: Callable[[str], T_co]) -> None:
        self.name = name
        self.meaning = meaning
        self.default = default
        self._parse = parse

    def value(self) -> T_co:
        """The default if the variable is unset or empty. Raises `Misconfigured` if it is not of its type."""
        if not (given := self._given()):
            return self.default
        try:
            return self._parse(given)
        except ValueError as error:
            raise Misconfigured(f"{self.name} must be {error}.") from None

    def _given(self) -> str | None:
        return os.environ.get(self.name)


def text(name: str, meaning: str, *, default: Default) -> Variable[str | Default]:
    return Variable(name, meaning, default, str)


def number(name: str, meaning: str, *, default: Default) -> Variable[float | Default]:
    return Variable(name, meaning, default, _parse_number)


def flag(name: str, meaning: str, *, default: bool) -> Variable[bool]:
    return Variable(name, meaning, default, _parse_flag)


def comma_list(name: str, meaning: str) -> Variable[tuple[str, ...]]:
    return Variable(name, meaning, (), parse_list)


def issuer_url(name: str, meaning: str) -> Variable[str | None]:
    """An address that keys may be fetched from, without its last slash."""
    return Variable(name, meaning, None, _parse_issuer)


def origins(name: str, meaning: str) -> Variable[tuple[str, ...]]:
    """Web origins, each written as a browser sends it."""
    return Variable(name, meaning, (), lambda given: tuple(map(_parse_origin, parse_list(given))))


class Price(NamedTuple):
    """Dollars for a million tokens."""

    input: float
    output: float
    cached: float


def prices(name: str, meaning: str) -> Variable[dict[str, Price] | None]:
    """Each model's prices for input, output and perhaps cached input, as in `model=0.10/0.50/0.01,other=1/4`."""
    return Variable(name, meaning, None, _parse_prices)


def parse_list(given: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, given.split(","))))


def _parse_issuer(given: str) -> str:
    secure, loopback = r"https://[^\s/?#@\\]+", r"http://(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?"
    if not re.fullmatch(rf"({secure}|{loopback})(/[^\s?#]*)?", url := given.strip().rstrip("/")):
        raise ValueError("an https:// URL, such as https://REF.supabase.co/auth/v1; plain HTTP only on loopback")
    return url


def _parse_origin(given: str) -> str:
    origin = given.lower().removesuffix("/")
    if not re.fullmatch(r"\*|[a-z][a-z\d+.-]*://([a-z\d_.-]+|\[[a-f\d:]+\])(:\d+)?", origin):
        raise ValueError("a list of origins without paths, such as https://app.example.com,http://localhost:3000, or *")
    return origin.removesuffix(":443" if origin.startswith("https:") else ":80")


def _parse_prices(given: str) -> dict[str, Price]:
    parsed = {}
    for entry in filter(str.strip, given.split(",")):
        model, _, numbers = entry.rpartition("=")
        try:
            price_in, price_out, *cached = map(_parse_number, numbers.split("/"))
            if not model.strip() or cached[1:]:
                raise ValueError
            parsed[model.strip()] = Price(price_in, price_out, cached[0] if cached else price_in)
        except ValueError:
            raise ValueError("a list of models and their prices, such as model=0.10/0.50,other=1/4") from None
    return parsed


def _parse_number(given: str) -> float:
    try:
        parsed = float(given)
    except ValueError:
        parsed = math.nan
    if not 0 <= parsed < math.inf:
        raise ValueError("a number of 0 or more")
    return parsed


def _parse_flag(given: str) -> bool:
    if (word := given.strip().lower()) not in ("true", "false"):
        raise ValueError("true or false")
    return word == "true"
