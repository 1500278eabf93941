"""How the streaming runtime ends an answer that does not end well. tests/stack runs it as Lambda would."""

import io
from contextvars import copy_context
from types import SimpleNamespace

from threadkeep.edge.stream_runtime import serve_next
from threadkeep.edge.streaming import Stream


class LambdaApi:
    """Takes at most `limit` writes of an answer, and then hangs up."""

    def __init__(self, limit=None):
        self.written, self.is_closed, self._limit = [], False, limit

    def request(self, method, target, body=(), headers=None):
        for part in body:
            if len(self.written) == self._limit:
                raise BrokenPipeError
            self.written.append(part)

    def getresponse(self):
        response = io.BytesIO(b"{}")
        response.headers = {"Lambda-Runtime-Aws-Request-Id": "1", "Lambda-Runtime-Deadline-Ms": "0"}
        return response

    def close(self):
        self.is_closed = True


def serve(api, chunks):
    answer = {"statusCode": 200, "headers": {}, "body": Stream(chunks, copy_context())}
    serve_next(api, SimpleNamespace(stream=lambda *_: answer))


def test_a_crash_in_the_middle_is_reported_in_trailers_without_its_message(capsys):
    def chunks():
        yield b"first"
        raise KeyError("my address")

    serve(api := LambdaApi(), chunks())

    assert api.written[1] == b"5\r\nfirst\r\n"
    assert api.written[2].startswith(b"0\r\nLambda-Runtime-Function-Error-Type: ")
    assert "my address" not in capsys.readouterr().out


def test_when_lambda_hangs_up_the_route_is_told_and_the_runtime_goes_on():
    ended = []

    def chunks():
        try:
            while True:
                yield b"more"
        finally:
            ended.append(True)

    serve(api := LambdaApi(limit=3), chunks())

    assert ended and api.is_closed
