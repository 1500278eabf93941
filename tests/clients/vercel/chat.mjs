// A chat with a tool, on the AI SDK's defaults. Prints its three answers as JSON.
import { createOpenAI } from "@ai-sdk/openai";
import { generateText, stepCountIs, streamText, tool } from "ai";
import { z } from "zod";

const [baseURL, apiKey, user] = process.argv.slice(2);
const settings = {
  model: createOpenAI({ baseURL, apiKey })("gpt-6-luna"),
  providerOptions: { openai: { user } },
  tools: { weather: tool({ inputSchema: z.object({ city: z.string() }), execute: ({ city }) => `Sunny in ${city}` }) },
  stopWhen: stepCountIs(3),
  experimental_telemetry: { isEnabled: false },
};
const messages = [];
const answers = [];

for (const [content, ask] of [
  ["I am in Porto. Weather?", generateText],
  ["remember that I swim", streamText],
  ["Where am I?", streamText],
]) {
  messages.push({ role: "user", content });
  const result = await ask({ ...settings, messages });
  answers.push(await result.text);
  messages.push(...(await result.response).messages);
}
console.log(JSON.stringify(answers));
