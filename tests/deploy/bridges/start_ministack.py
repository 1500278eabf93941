"""Starts MiniStack, in its own Python, and restates the parts of a transformed template that it cannot read."""

import json
import os
import re
import tempfile
import threading
from pathlib import Path
from zipfile import ZipFile

from ministack.app import main
from samtranslator.translator import transform as translator

ANY_METHOD = "x-amazon-apigateway-any-method"
sam_transform, unzip = translator.transform, ZipFile.extractall
layers, layers_lock = {}, threading.Lock()


def transform(*arguments, **options):
    template = sam_transform(*arguments, **options)
    resources = template["Resources"]
    for name, resource in list(resources.items()):
        if resource["Type"] == "AWS::ApiGatewayV2::Api":
            resources |= routes_of(name, resource["Properties"]["Body"])
        elif resource["Type"] == "AWS::ApiGateway::RestApi":
            spell_out_any_method(resource["Properties"]["Body"])
    for output in template["Outputs"].values():
        if "Fn::Sub" in output["Value"]:
            output["Value"] = {"Fn::Sub": on_loopback(output["Value"]["Fn::Sub"])}
    # MiniStack streams nothing, so it is told to invoke for a whole answer.
    return json.loads(json.dumps(template).replace("/response-streaming-invocations", "/invocations"))


def on_loopback(text):
    """An API's address at AWS becomes its address at the emulator."""
    if found := re.fullmatch(r"https://(\$\{\w+})\.execute-api\.\$\{AWS::Region}\.\$\{AWS::URLSuffix}(/\w+)?", text):
        return f"{os.environ['AWS_ENDPOINT_URL']}/_aws/execute-api/{found[1]}{found[2] or '/$default'}"
    return text


def spell_out_any_method(openapi):
    """MiniStack skips ANY in a REST API's OpenAPI body."""
    for operations in openapi["paths"].values():
        if operation := operations.pop(ANY_METHOD, None):
            operations |= dict.fromkeys(("get", "post", "put", "patch", "delete"), operation)


def routes_of(api, openapi):
    """MiniStack ignores an HTTP API's OpenAPI body, so each operation becomes a route and an integration."""
    for path, operations in openapi["paths"].items():
        for method, operation in operations.items():
            integration = operation["x-amazon-apigateway-integration"]
            verb = "ANY" if method == ANY_METHOD else method.upper()
            key = path if path == "$default" else f"{verb} {path}"
            name = api + "".join(filter(str.isalnum, key.title()))
            target = {
                "ApiId": {"Ref": api},
                "IntegrationType": integration["type"].upper(),
                "IntegrationUri": integration["uri"],
                "PayloadFormatVersion": integration["payloadFormatVersion"],
            }
            route = {"ApiId": {"Ref": api}, "RouteKey": key, "Target": {"Fn::Sub": f"integrations/${{{name}}}"}}
            yield name, {"Type": "AWS::ApiGatewayV2::Integration", "Properties": target}
            yield f"{name}Route", {"Type": "AWS::ApiGatewayV2::Route", "Properties": route}


def unzip_each_layer_once(archive, path):
    """MiniStack would unzip the layer for every cold start, and delete it at every update, which is slow."""
    if not any(name.startswith("python/") for name in archive.namelist()):
        unzip(archive, path)
        return
    content = tuple((member.filename, member.CRC) for member in archive.infolist())
    with layers_lock:
        if content not in layers:
            layers[content] = Path(tempfile.mkdtemp())
            unzip(archive, layers[content])
    Path(path, "python").symlink_to(layers[content] / "python")


if __name__ == "__main__":
    ZipFile.extractall = unzip_each_layer_once
    translator.transform = transform
    main()
