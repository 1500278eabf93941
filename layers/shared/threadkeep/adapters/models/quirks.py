"""Fit a chat request to what its model's server takes, and tell from a refusal what that is."""

import json
import re
from collections.abc import Callable

from threadkeep.adapters.models.message_order import in_strict_turns
from threadkeep.api.fields import Json
from threadkeep.runtime.known_providers import Quirk

Quirks = frozenset[Quirk]

GPT_5_6_OR_LATER = re.compile(r"gpt-(5\.[6-9]|[6-9])")

# A request means the same without these. A client names whose memory it is with `user` or `safety_identifier`.
_SPARE_FIELDS = {
    Quirk.NO_STORE: "store",
    Quirk.NO_USER: "user",
    Quirk.NO_SAFETY_IDENTIFIER: "safety_identifier",
    Quirk.NO_STREAM_OPTIONS: "stream_options",
}
_ROLE_ORDER = (
    r"\b(system|developer)\W+(message|role|prompt|instruction)|\b(one|single|multiple) system|alternat|consecutive"
    r"|successive|\b(first|last) (\S+ )?(message|turn|role)|\b(start|begin)s? with|user\W+(\w+ )?first|chat.template"
    r"|expected (\w+ )?role|\brole\W+(system|assistant)"
)
# What a refusal may name, and the quirks that would explain it, the mildest first.
_SIGNS = {
    r"\bstore\b": [Quirk.NO_STORE],
    r"""(body\.|["'`]|: )user(["'`:,]|\W*$)|(field|parameter|argument)\W+user\b""": [Quirk.NO_USER],
    r"safety_identifier": [Quirk.NO_SAFETY_IDENTIFIER],
    r"stream_options|include_usage": [Quirk.NO_STREAM_OPTIONS],
    r"max_(completion_)?tokens": [Quirk.OTHER_LENGTH_FIELD, Quirk.NO_LENGTH_LIMIT],
    r"reasoning.effort|support thinking": [Quirk.TOOLS_WITHOUT_REASONING, Quirk.NO_REASONING_EFFORT],
    r"response.(format|schema)|json.(schema|object|mode)|structured.output": [
        Quirk.JSON_OBJECT_ONLY,
        Quirk.NO_RESPONSE_FORMAT,
    ],
    _ROLE_ORDER: [Quirk.STRICT_TURNS, Quirk.NO_SYSTEM_ROLE],
}


def quirks_by_name(model: str) -> set[Quirk]:
    """What holds for a model at any address."""
    if GPT_5_6_OR_LATER.match(model):
        return {Quirk.TOOLS_WITHOUT_REASONING}
    return {Quirk.IGNORES_SCHEMA} if "claude" in model else set()


def explaining(reason: str, known: Quirks, build: Callable[[Quirks], object]) -> Quirks:
    """`known`, and for each thing that the reason names, the next quirk that would change the request."""
    for sign, quirks in _SIGNS.items():
        if re.search(sign, reason, re.IGNORECASE):
            refused = build(known)
            known = next((more for quirk in quirks if build(more := known | {quirk}) != refused), known)
    return known


def fitted(body: Json, quirks: Quirks) -> Json:
    """A chat request, ours or a client's, without the spare fields and the order of roles that the server refuses."""
    refused = {name for quirk, name in _SPARE_FIELDS.items() if quirk in quirks and body.get(name) is not True}
    body = {name: value for name, value in body.items() if name not in refused}
    if quirks & {Quirk.STRICT_TURNS, Quirk.NO_SYSTEM_ROLE}:
        body["messages"] = in_strict_turns(body["messages"], system_role=Quirk.NO_SYSTEM_ROLE not in quirks)
    return body


def with_schema_fitted(body: Json, quirks: Quirks) -> Json:
    """Our own request, with its schema in the prompt if the server would not hold the model to it."""
    if not quirks & {Quirk.IGNORES_SCHEMA, Quirk.JSON_OBJECT_ONLY, Quirk.NO_RESPONSE_FORMAT}:
        return body
    schema = json.dumps(body["response_format"]["json_schema"]["schema"], separators=(",", ":"))
    rule = f"Answer with one JSON object and nothing else. It follows this JSON schema: {schema}"
    first, *rest = body["messages"]
    if first["role"] == "system":
        body = body | {"messages": [first | {"content": f"{first['content']}\n{rule}"}, *rest]}
    else:
        body = body | {"messages": [{"role": "system", "content": rule}, first, *rest]}
    if Quirk.NO_RESPONSE_FORMAT in quirks:
        del body["response_format"]
    elif Quirk.JSON_OBJECT_ONLY in quirks:
        body["response_format"] = {"type": "json_object"}
    return body
