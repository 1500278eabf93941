"""The document against the template, and the running service against the document.

For a longer search: FUZZ_EXAMPLES=200 pytest tests/interfaces/test_openapi.py
"""

import os
import re

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from openapi_spec_validator import validate
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.harness.talk import SCOPE, note, ok, teach

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "5"))
CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]


@pytest.fixture
def document(service):
    return ok(service.request("GET", "/openapi.json", key=None))


def operations(document):
    return {(method.upper(), path): op for path, item in document["paths"].items() for method, op in item.items()}


def test_the_document_is_valid_openapi_and_keeps_the_limits_of_queries(document):
    validate(document)
    limit, *_ = operations(document)["GET", "/v1/memories"]["parameters"]
    assert (limit["name"], limit["schema"]["maximum"], limit["schema"]["default"]) == ("limit", 500, 50)
    assert "content" not in operations(document)["DELETE", "/v1/memories/{id}"]["responses"]["204"]


def test_every_route_of_the_template_and_every_webhook_is_documented(service, document):
    documented = {f"{method} {path}" for method, path in operations(document)}
    routes = set(service.queues.application.routes) - {"$default", "ANY /webhooks/{platform}"}
    refusal = ok(service.request("POST", "/webhooks/other"), 404)["error"]["message"]
    webhooks = {f"POST /webhooks/{name}" for name in re.findall(r"\w+", refusal.partition("Use one of")[2])}
    assert len(webhooks) >= 4 and routes | webhooks | {"GET /webhooks/whatsapp", "POST /mcp"} <= documented


def test_every_operation_is_served_and_needs_a_key_exactly_where_it_says_so(service, document):
    for (method, path), operation in operations(document).items():
        without_key, with_key = service.request(method, path, key=None), service.request(method, path)
        is_open = operation.get("security") == []
        assert without_key.status == with_key.status if is_open else without_key.status == 401, (method, path)
        assert not with_key.text.startswith('{"error": {"code": "not_found", "message": "No route'), (method, path)
        assert {str(without_key.status), str(with_key.status)} <= operation["responses"].keys(), (method, path)


@pytest.mark.parametrize("mode", schemathesis.GenerationMode, ids=lambda mode: mode.value)
def test_generated_requests_get_documented_answers(service, document, mode):
    teach(service, "I live in Porto", "Lives in Porto")
    memory = note(service, "Likes tea")
    schema = schemathesis.openapi.from_dict(document)
    # Erasing goes last, so that the others find something stored.
    for method, path in sorted(operations(document), key=lambda name: (name[1] == "/v1/erase", name[0] == "DELETE")):
        operation = schema[path][method]
        if mode.is_negative and not (operation.body or operation.query):
            continue

        @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        @given(case=operation.as_strategy(generation_mode=mode), on_stored=st.booleans())
        def check(case, on_stored):
            if on_stored:
                aim(case, memory)
            case.call_and_validate(service.url, headers={"Authorization": f"Bearer {service.key}"}, checks=CHECKS)

        check()


def aim(case, memory):
    """Random names would only ever meet empty scopes."""
    if case.path == "/v1/memories/{id}":
        case.path_parameters = {"id": memory["id"]}
    if isinstance(case.body, dict) and case.path in ("/v1/chat/completions", "/v1/responses"):
        case.body["user"] = SCOPE
    for fields in (case.body, case.query):
        if isinstance(fields, dict) and isinstance(fields.get("scope"), str):
            fields["scope"] = SCOPE
