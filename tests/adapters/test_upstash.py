import pytest

from threadkeep.adapters.upstash import CommandRefused, Upstash
from threadkeep_local.loopback import LoopbackServer, Response


def test_a_garbled_answer_is_asked_for_again_and_the_sync_token_goes_back():
    answers = [
        Response(502, b"<html>"),
        Response(200, b'{"result": 1}', {"Upstash-Sync-Token": "write-7"}),
        Response(400, b'{"error": "ERR max requests limit exceeded"}'),
    ]
    requests = []
    with LoopbackServer(lambda request: requests.append(request) or answers.pop(0)) as server:
        redis = Upstash(server.url, "token")
        assert redis.run("DEL", "a") == 1
        with pytest.raises(CommandRefused, match="requests limit"):
            redis.run("GET", "a")
        with pytest.raises(ValueError, match="not an HTTP URL"):
            Upstash(server.url.removeprefix("http://"), "token").run("GET", "a")
    assert [request.headers.get("upstash-sync-token") for request in requests] == [None, None, "write-7"]
