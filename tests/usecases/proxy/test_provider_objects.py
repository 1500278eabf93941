"""Who may name the files and other things that the provider's account holds."""

import pytest

from tests.harness.talk import SCOPE, ok
from tests.usecases.proxy.chatting import user
from threadkeep.domain.access import Access
from threadkeep.errors import Forbidden
from threadkeep.usecases.proxy.provider_objects import require_right_to_objects


@pytest.mark.parametrize(
    "body",
    [
        {"input": [user([{"type": "input_image", "file_id": "file-1"}])]},
        {"input": [{"type": "function_call_output", "output": [{"type": "input_file", "file_id": "file-1"}]}]},
        {"input": [{"type": "code_interpreter_call", "container_id": "cntr_1"}]},
        {"tools": [{"type": "code_interpreter", "container": "cntr_1"}]},
        {"tools": [{"type": "code_interpreter", "container": {"type": "auto", "file_ids": ["file-1"]}}]},
        {"prompt": {"id": "pmpt_1"}},
        {"messages": [{"role": "assistant", "audio": {"id": "audio_1"}}]},
    ],
)
def test_only_a_key_for_all_of_the_default_tenant_may_name_them(body):
    require_right_to_objects(Access(), body)
    for held in (Access(tenant="acme"), Access(prefix="user:"), Access(only_scope=SCOPE)):
        with pytest.raises(Forbidden):
            require_right_to_objects(held, body)


def test_the_same_words_pass_where_they_name_nothing():
    function = {"type": "function", "parameters": {"examples": [{"file_id": "7"}]}}
    body = {
        "tools": [function, {"type": "code_interpreter", "container": {"type": "auto", "file_ids": []}}],
        "input": [user([{"type": "input_file", "file_id": None, "file_data": "data:,file_id"}])],
        "metadata": {"file_id": "7"},
        "audio": {"voice": "alloy"},
    }
    assert require_right_to_objects(Access(tenant="acme"), body) is None


def test_a_tenants_request_for_a_file_never_reaches_the_provider(service):
    key = ok(service.post("/v1/keys", name="shop", tenant="acme"))["key"]
    bodies = {
        "/v1/responses": {"input": "Quote it", "tools": [{"type": "file_search", "vector_store_ids": ["vs_1"]}]},
        "/v1/chat/completions": {"messages": [user([{"type": "file", "file": {"file_id": "file-1"}}])]},
    }
    for path, body in bodies.items():
        refused = service.request("POST", path, json=body | {"user": SCOPE}, key=key)
        assert refused.status == 403 and "provider's account" in refused.text
        ok(service.post(path, user=SCOPE, **body))
    assert (len(service.model.responses.requests), len(service.model.chat_requests)) == (1, 1)
