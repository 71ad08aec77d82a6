"""An agent on Anthropic's SDK, which knows nothing of Sip Bench. It streams for odd orders."""

from anthropic import Anthropic

client = Anthropic()
SETTINGS = {
    "model": "claude-sonnet-5",
    "max_tokens": 200,
    "system": "You help with orders.",
    "tools": [{"name": "lookup", "input_schema": {"type": "object"}}],
}


def answer(case):
    messages = [{"role": "user", "content": case["input"]}]
    while True:
        if int(case["variables"]["order"]) % 2:
            with client.messages.stream(messages=messages, **SETTINGS) as stream:
                reply = stream.get_final_message()
        else:
            reply = client.messages.create(messages=messages, **SETTINGS)
        [block] = reply.content
        if block.type == "text":
            return block.text
        result = f"state-{block.input['order']}"
        messages += [
            {"role": "assistant", "content": reply.content},
            {
                "role": "user",
                "content": [{"type": "tool_result", "tool_use_id": block.id, "content": result}],
            },
        ]
