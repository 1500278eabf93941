"""The two ends of a streamed invocation, as AWS documents them: Lambda's Runtime API, and a REST API's stage."""

import json
import queue
import uuid
from urllib.parse import parse_qsl

from threadkeep_local.gateway import to_response
from threadkeep_local.loopback import LoopbackServer, Response
from threadkeep_local.template import DEFAULT_ROUTE

STAGE = "/live"


class RuntimeApiServer(LoopbackServer):
    """Puts a streamed response on `outcomes` as soon as it begins, as an iterator of its chunks."""

    def __init__(self, app, outcomes):
        super().__init__(app)

        class Connection(self.RequestHandlerClass):
            def do_POST(self):
                if self.headers["Lambda-Runtime-Function-Response-Mode"] != "streaming":
                    return super().do_POST()
                assert self.path.endswith("/response") and self.headers["Transfer-Encoding"] == "chunked"
                chunks = queue.SimpleQueue()
                outcomes.put(("response", iter(chunks.get, None)))
                try:
                    while size := int(self.rfile.readline(), 16):
                        chunks.put(self.rfile.read(size))
                        assert self.rfile.readline() == b"\r\n"
                    assert self.rfile.readline() == b"\r\n", "the trailers report an error"
                finally:
                    chunks.put(None)
                return self._send(Response(202))

        self.RequestHandlerClass = Connection


class RestGateway:
    """Sends payloads of format 1.0 to the functions of the address that streams."""

    def __init__(self, application, invoke):
        self._routes, self._invoke = application.stream_routes, invoke

    def __call__(self, request):
        assert request.target.startswith(f"{STAGE}/")
        path, _, query = request.target.removeprefix(STAGE).partition("?")
        platform = path.removeprefix("/webhooks/") if path.startswith("/webhooks/") else None
        resource = "/webhooks/{platform}" if platform else path
        function = self._routes.get(f"ANY {resource}") or self._routes[DEFAULT_ROUTE]
        parameters = {}
        for name, value in parse_qsl(query.replace("+", "%2B"), keep_blank_values=True):
            parameters.setdefault(name, []).append(value)
        event = {
            "httpMethod": request.method,
            "path": path,
            "pathParameters": {"platform": platform} if platform else None,
            "multiValueHeaders": {name.title(): [value] for name, value in request.headers.items()},
            "multiValueQueryStringParameters": parameters or None,
            "requestContext": {"requestId": str(uuid.uuid4()), "stage": STAGE[1:], "path": STAGE + path},
            "body": request.body.decode() or None,
            "isBase64Encoded": False,
        }
        result = self._invoke(function, event)
        if isinstance(result, dict):
            assert result.keys() <= {"statusCode", "headers", "multiValueHeaders", "body", "isBase64Encoded"}
            return to_response(result)
        head, delimiter, rest = next(result).partition(bytes(8))
        assert delimiter and not rest
        metadata = json.loads(head)
        assert metadata.keys() <= {"statusCode", "headers", "multiValueHeaders", "cookies"}
        return Response(metadata["statusCode"], headers=metadata["headers"], chunks=(chunk for chunk in result))
