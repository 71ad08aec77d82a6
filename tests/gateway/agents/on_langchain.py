"""An agent on LangChain, which knows nothing of Sip Bench. It streams for odd orders."""

from functools import reduce
from operator import add

from langchain_core.tools import tool
from langchain_openai import ChatOpenAI


@tool
def lookup(order: str) -> str:
    """Find the state of an order."""
    return f"state-{order}"


model = ChatOpenAI(model="gpt-6-luna", use_responses_api=False).bind_tools([lookup])


def answer(case):
    messages = [("system", "You help with orders."), ("user", case["input"])]
    streams = int(case["variables"]["order"]) % 2
    while True:
        reply = reduce(add, model.stream(messages)) if streams else model.invoke(messages)
        if not reply.tool_calls:
            return reply.content
        messages += [reply, *map(lookup.invoke, reply.tool_calls)]
