// An agent on Node's openai package, which knows nothing of Sip Bench. It streams for odd orders.
import { readFileSync } from "node:fs";
import OpenAI from "openai";

const { input, variables } = JSON.parse(readFileSync(0, "utf8"));
const lookup = ({ order }) => `state-${order}`;
const runner = new OpenAI().chat.completions.runTools({
  model: "gpt-6-luna",
  stream: variables.order % 2 === 1,
  messages: [
    { role: "system", content: "You help with orders." },
    { role: "user", content: input },
  ],
  tools: [
    {
      type: "function",
      function: { function: lookup, parse: JSON.parse, parameters: { type: "object" } },
    },
  ],
});
const answer = await runner.finalContent();
if (process.env.ITS_OWN_URL) {
  await fetch(`${process.env.TOOL_URL}/v1/messages`, { method: "POST", body: "{}" });
  const second = new OpenAI({ baseURL: process.env.ITS_OWN_URL });
  await second.responses.create({ model: "gpt-6-luna", input });
}
console.log(JSON.stringify(answer));
