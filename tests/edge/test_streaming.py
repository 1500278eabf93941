"""How a route's chunks leave through each of a handler's two entry points."""

from types import SimpleNamespace

import pytest
from aws_lambda_powertools.event_handler import Response

from threadkeep.edge import http
from threadkeep.edge.caller import caller
from threadkeep.edge.routing import new_router
from threadkeep.edge.streaming import streamed
from threadkeep.errors import NotFound


@pytest.fixture
def call(monkeypatch):
    monkeypatch.setattr(http, "authenticate", lambda *_: None)

    def call(chunks, entry_point):
        router = new_router()

        @router.get("/chunks")
        def get_chunks() -> Response[str]:
            return streamed(chunks, {"X-Request-Id": "7"})

        event = {"rawPath": "/chunks", "requestContext": {"http": {"method": "GET"}, "stage": "$default"}}
        context = SimpleNamespace(get_remaining_time_in_millis=lambda: 900_000)
        return getattr(http.http_handler(router), entry_point)(event, context)

    return call


def minutes_left():
    yield b"minutes: "
    yield b"%d" % (caller().time_limit.left() // 60)


def test_an_address_that_cannot_stream_gets_the_chunks_joined(call):
    answer = call(minutes_left(), "__call__")

    assert answer["body"] == "minutes: 0"
    assert answer["headers"].items() >= {"Content-Type": "text/event-stream", "X-Request-Id": "7"}.items()


def test_an_address_that_streams_gets_each_chunk_and_five_minutes(call):
    assert list(call(minutes_left(), "stream")["body"]) == [b"minutes: ", b"5"]


def test_closing_the_body_reaches_the_route_even_if_nothing_was_sent(call):
    closed_for = []

    def chunks():
        try:
            yield b"first"
        except GeneratorExit:
            closed_for.append(caller())

    call(chunks(), "stream")["body"].close()

    assert len(closed_for) == 1


@pytest.mark.parametrize("entry_point", ["__call__", "stream"])
def test_an_error_before_the_first_chunk_keeps_its_status(call, entry_point):
    def chunks():
        raise NotFound("Nothing here.")
        yield

    assert call(chunks(), entry_point)["statusCode"] == 404
