"""What a provider charges beyond its plain rates for tokens: its own tools, above all."""

from collections import Counter

from sip_bench.core.records import Json
from sip_bench.llm.bodies import count_in, member, objects

UNLISTED = "unlisted_kcount"
_RATES_OF_TOOLS = {
    "web_search": "web_searches_kcount",
    "file_search": "storage_searches_kcount",
}
_FREE_TOOLS = (
    *("function", "custom", "mcp", "computer", "local_shell", "apply_patch", "web_fetch"),
    *("tool_search", "namespace", "bash_2", "text_editor_2", "memory"),
)
"""How their types begin. The agent runs most of them, and the others are billed as tokens."""


def surcharges(body: Json) -> Counter[str]:
    """Count what a reply used, by the name of its rate in genai-prices."""
    usage, used = member(body, "usage"), Counter[str]()
    for kind in (str(item.get("type")) for item in objects(body.get("output"))):
        if kind.endswith("_call") and not kind.startswith(_FREE_TOOLS):
            used[_RATES_OF_TOOLS.get(kind.removesuffix("_call"), UNLISTED)] += 1
    for block in objects(body.get("content")):
        name = str(block.get("name"))
        if block.get("type") == "server_tool_use" and not name.startswith(_FREE_TOOLS):
            used[_RATES_OF_TOOLS.get(name, UNLISTED)] += 1
    for rate, details, name in (
        ("cache_write_1h_mtok", "cache_creation", "ephemeral_1h_input_tokens"),
        ("input_audio_mtok", "prompt_tokens_details", "audio_tokens"),
        ("output_audio_mtok", "completion_tokens_details", "audio_tokens"),
    ):
        if tokens := count_in(member(usage, details), name):
            used[rate] = tokens
    return used


def searches_unseen(request: Json) -> bool:
    """A chat may search the web for a fee, and its reply does not say how often."""
    by_its_model = "messages" in request and "-search-" in str(request.get("model"))
    return by_its_model or "web_search_options" in request


def may_run_tools(request: Json) -> bool:
    """Whether the provider may run tools, whose fees and results nothing bounds beforehand."""
    kinds = [str(tool.get("type") or "custom") for tool in objects(request.get("tools"))]
    hosted = (k.startswith(("mcp", "web_fetch")) or not k.startswith(_FREE_TOOLS) for k in kinds)
    return any(hosted) or "mcp_servers" in request or searches_unseen(request)
