"""Langfuse's prompt routes, with a project behind each key pair."""

import json
import re
from base64 import b64decode
from urllib.parse import unquote

from tests.fakes.server import LocalServer, Response

ROUTE = "/api/public/v2/prompts"
KEYS = {"LANGFUSE_PUBLIC_KEY": "pk-lf-main", "LANGFUSE_SECRET_KEY": "sk-lf-main"}
PRODUCTION_KEYS = {
    "LANGFUSE_PRODUCTION_PUBLIC_KEY": "pk-lf-live",
    "LANGFUSE_PRODUCTION_SECRET_KEY": "sk-lf-live",
}


class LangfuseProject:
    def __init__(self):
        self.prompts = []

    def add(self, name, prompt, labels=(), **fields):
        kind = "text" if isinstance(prompt, str) else "chat"
        version = 1 + max((each["version"] for each in self.versions(name)), default=0)
        added = {"name": name, "version": version, "type": kind, "prompt": prompt, "labels": []}
        self.prompts.append({"config": {}, "tags": []} | added | fields)
        self.label(self.prompts[-1], [*labels, "latest"])
        return self.prompts[-1]

    def versions(self, name):
        return [each for each in self.prompts if each["name"] == name]

    def label(self, prompt, labels):
        """The harsher reading of its documentation: labels that are not listed are lost."""
        latest = [label for label in prompt["labels"] if label == "latest"]
        for other in self.versions(prompt["name"]):
            other["labels"] = [label for label in other["labels"] if label not in labels]
        prompt["labels"] = [*labels, *latest]


class LangfuseServer(LocalServer):
    """`interfere(request)` may give a `Response` to send in place of the right one."""

    def __init__(self):
        super().__init__()
        self.main = LangfuseProject()
        self.live = LangfuseProject()
        self.interfere = lambda request: None

    def set_up(self, monkeypatch, keys=KEYS):
        for name, value in {"LANGFUSE_BASE_URL": self.url, **keys}.items():
            monkeypatch.setenv(name, value)

    @property
    def writes(self):
        return [request.method for request in self.received if request.method != "GET"]

    def respond(self, request):
        if response := self.interfere(request):
            return response
        if not request.path.startswith(ROUTE):
            return Response("<h1>404: This page could not be found</h1>", 404)
        pair = b64decode(request.headers["authorization"].removeprefix("Basic ")).decode()
        project = {"pk-lf-main:sk-lf-main": self.main, "pk-lf-live:sk-lf-live": self.live}.get(pair)
        if project is None:
            return Response({"message": "Invalid credentials."}, 401)
        match request.method, [unquote(part) for part in request.path.split("/")[5:]]:
            case "GET", [name] if len(request.query.keys() - {"resolve"}) == 1:
                return _get(project, name, request.query)
            case "PATCH", [name, "versions", number] if "latest" not in request.json["newLabels"]:
                [prompt] = [p for p in project.versions(name) if p["version"] == int(number)]
                project.label(prompt, request.json["newLabels"])
                return Response(prompt)
            case "POST", []:
                if any(
                    p["type"] != request.json["type"]
                    for p in project.versions(request.json["name"])
                ):
                    return Response({"message": "Earlier versions have another type."}, 400)
                return Response(project.add(**request.json), 201)
        return Response({"message": "Invalid request data"}, 400)


def _get(project, name, query):
    for prompt in project.versions(name):
        if query.get("label") in prompt["labels"] or query.get("version") == str(prompt["version"]):
            resolves = query.get("resolve") != "false"
            return Response(_resolved(project, prompt) if resolves else prompt)
    return Response({"message": f"Prompt not found: '{name}'"}, 404)


def _resolved(project, prompt):
    def text(reference):
        name, by, value = reference.groups()
        return json.dumps(_get(project, name, {by: value}).body["prompt"])[1:-1]

    return json.loads(
        re.sub(r"@@@langfusePrompt:name=(.+?)\|(\w+)=(.+?)@@@", text, json.dumps(prompt))
    )
