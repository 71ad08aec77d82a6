"""An agent on OpenAI's Agents SDK, which knows nothing of Sip Bench. Odd orders stream."""

from agents import Agent, Runner, function_tool, set_tracing_disabled

set_tracing_disabled(True)  # It would send its traces to OpenAI.


@function_tool
def lookup(order: str) -> str:
    return f"state-{order}"


agent = Agent(name="Shop", model="gpt-6-luna", instructions="You help with orders.", tools=[lookup])


async def answer(case):
    if int(case["variables"]["order"]) % 2:
        result = Runner.run_streamed(agent, case["input"])
        async for _ in result.stream_events():
            pass
        return result.final_output
    return (await Runner.run(agent, case["input"])).final_output
