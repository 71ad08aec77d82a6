"""OpenAI's Responses API."""

from sip_bench.core.records import Json, Message, ToolCall
from sip_bench.llm.bodies import member, objects
from sip_bench.targets.gateway.formats.base import (
    Place,
    WireFormat,
    instructing,
    spoken,
    text_of,
    tool_call,
    tool_result,
)


class Responses(WireFormat):
    title = "the Responses API"
    path = "/responses"
    fields = {
        "model": ("model",),
        "temperature": ("temperature",),
        "reasoning_effort": ("reasoning", "effort"),
        "max_tokens": ("max_output_tokens",),
    }

    def system_places(self, body: Json) -> list[Place]:
        ahead = [(body, "instructions")] if body.get("instructions") else []
        return ahead + instructing(body.get("input"))

    def messages(self, body: Json) -> list[Message]:
        found = []
        if instructions := body.get("instructions"):
            found.append(spoken("system", text_of(instructions)))
        if isinstance(given := body.get("input"), str):
            found.append(spoken("user", given))
        for item in objects(given):
            if call := _call(item):
                found.append(spoken("assistant", "", [call]))
            elif str(item.get("type")).endswith("_call_output"):
                found.append(tool_result(item.get("call_id"), item.get("output")))
            elif "role" in item:
                found.append(spoken(item["role"], text_of(item.get("content"))))
        return found

    def reply(self, body: Json) -> Message:
        items = objects(body.get("output"))
        texts = [text_of(item.get("content")) for item in items if item.get("type") == "message"]
        return spoken("assistant", "\n".join(texts), list(filter(None, map(_call, items))))

    def hosted_results(self, body: Json) -> list[Message]:
        ran = (item for item in objects(body.get("output")) if _call(item) and item.get("output"))
        return [tool_result(item.get("id"), item["output"]) for item in ran]

    def assemble(self, events: list[Json]) -> Json:
        """The last event holds the whole response, unless the stream broke off."""
        body: Json = {}
        done = []
        for event in events:
            body |= member(event, "response")
            if event.get("type") == "response.output_item.done":
                done.append(member(event, "item"))
            elif event.get("type") == "error":
                body["error"] = event.get("error") or event
        return body | {"output": body.get("output") or done}


def _call(item: Json) -> ToolCall | None:
    """A hosted tool, such as `web_search_call`, is named by its type."""
    kind = str(item.get("type"))
    if not kind.endswith("_call"):
        return None
    arguments = item.get("arguments") or item.get("input") or item.get("action")
    name = item.get("name") or kind.removesuffix("_call")
    return tool_call(item.get("call_id") or item.get("id"), name, arguments)
