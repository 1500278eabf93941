import pytest

from tests.harness.api import HttpApi
from threadkeep.errors import Misconfigured
from threadkeep.runtime import variables
from threadkeep_local.runtime import invoke_here
from threadkeep_local.template import load_application

APP = "https://coach.example"


def preflight(api, path, origin=APP):
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    return api.request("OPTIONS", path, headers={"Origin": origin, **asking}, key=None)


def test_only_the_named_origins_may_call_at_either_address(service):
    assert preflight(service, "/v1/reply").status == 403
    service.configure(THREADKEEP_CORS_ORIGINS=f"http://localhost:3000, {APP}")
    for api in (HttpApi(service.url, service.key), HttpApi(service.stream_url, service.key)):
        for path in ("/v1/reply", "/v1/memories/some-id"):
            allowed = preflight(api, path)
            assert (allowed.status, allowed.headers["Access-Control-Allow-Origin"]) == (200, APP)
            assert "Authorization" in allowed.headers["Access-Control-Allow-Headers"]
            assert "PATCH" in allowed.headers["Access-Control-Allow-Methods"]
        asked = {"scope": "user:42", "message": "Hello", "stream": True}
        for key, status in ((api.key, 200), (None, 401)):
            answer = api.request("POST", "/v1/reply", json=asked, headers={"Origin": APP}, key=key)
            assert (answer.status, answer.headers["Access-Control-Allow-Origin"]) == (status, APP)
            assert "Retry-After" in answer.headers["Access-Control-Expose-Headers"]
            assert answer.headers["Vary"] == "Origin"
    for other in (f"{APP}.evil.example", "http://coach.example", f"{APP}:8443", "null"):
        refused = preflight(service, "/v1/reply", other)
        assert "THREADKEEP_CORS_ORIGINS" in refused.text and "Access-Control-Allow-Origin" not in refused.headers
        assert "Access-Control-Allow-Origin" not in service.request("GET", "/health", headers={"Origin": other}).headers


def test_every_function_answers_the_preflight_that_the_rest_api_hands_it(service):
    service.configure(THREADKEEP_CORS_ORIGINS="*")
    for route, function in load_application().stream_routes.items():
        if function.folder != "chat_webhook":
            event = {
                "httpMethod": "OPTIONS",
                "path": route.removeprefix("ANY ").replace("$default", "/v1/messages"),
                "multiValueHeaders": {"Origin": [APP], "Access-Control-Request-Method": ["POST"]},
                "requestContext": {"requestId": "1"},
            }
            answer = invoke_here(function, event)
            assert (answer["statusCode"], answer["headers"]["Access-Control-Allow-Origin"]) == (200, APP), route


def test_a_bad_list_of_origins_is_named_and_stops_no_other_call(service):
    service.configure(THREADKEEP_CORS_ORIGINS="coach.example")
    assert "THREADKEEP_CORS_ORIGINS must be" in preflight(service, "/v1/reply").text
    assert service.request("GET", "/v1/status", headers={"Origin": APP}).status == 200


def test_origins_are_read_as_browsers_send_them(monkeypatch):
    monkeypatch.setenv("THREADKEEP_CORS_ORIGINS", "https://Coach.example:443/, http://[::1]:8080,capacitor://localhost")
    assert variables.CORS_ORIGINS.value() == (APP, "http://[::1]:8080", "capacitor://localhost")
    for wrong in (f"{APP}/app", "https://*.example", f"{APP} {APP}", "null"):
        monkeypatch.setenv("THREADKEEP_CORS_ORIGINS", wrong)
        with pytest.raises(Misconfigured, match="origins without paths"):
            variables.CORS_ORIGINS.value()
