"""An agent on pydantic-ai, which knows nothing of Sip Bench. It streams for odd orders."""

from pydantic_ai import Agent

agent = Agent("openai:gpt-6-luna", instructions="You help with orders.")


@agent.tool_plain
def lookup(order: str) -> str:
    return f"state-{order}"


async def answer(case):
    if int(case["variables"]["order"]) % 2:
        async with agent.run_stream(case["input"]) as result:
            return await result.get_output()
    return (await agent.run(case["input"])).output
