// The providers, against scripted servers.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { load, MemoryFiles, MemoryJournal, modelNamed } from "../dist/index.js";
import { build, serve } from "./support.js";

const KEY = "sk-not-a-real-key";
const research = await load(readFileSync(build("research", "--caps=fs:.")));
const plan = "steps: [{ask: Pick., returns: {type: array, maxItems: 2, items: {type: object, properties: {a: integer, b: string}, required: [a]}}}]";
const picker = await load(readFileSync(build({ plan })));

const replies = {
  openai: (text, calls = []) => ({
    choices: [{ message: { content: text, tool_calls: calls.map(([name, args]) => ({ id: `id-${name}`, function: { name, arguments: JSON.stringify(args) } })) } }],
    usage: { prompt_tokens: 10, completion_tokens: 2 },
  }),
  anthropic: (text, calls = []) => ({
    content: [{ type: "text", text }, ...calls.map(([name, input]) => ({ type: "tool_use", id: `id-${name}`, name, input }))],
    usage: { input_tokens: 10, output_tokens: 2 },
  }),
};

/** Each reply is a body, or a status and a message. */
async function scripted(t, provider, ...script) {
  const requests = [];
  const host = await serve(t, (request, response, body) => {
    requests.push({ path: request.url, key: request.headers.authorization ?? request.headers["x-api-key"], ...JSON.parse(body) });
    const reply = script.shift();
    if (Array.isArray(reply)) response.writeHead(reply[0], { "retry-after": "0" }).end(JSON.stringify({ error: { message: reply[1] } }));
    else response.end(JSON.stringify(reply));
  });
  const prefix = provider.toUpperCase();
  return { requests, model: modelNamed(`${provider}/m`, { [`${prefix}_API_KEY`]: KEY, [`${prefix}_BASE_URL`]: `http://${host}/v1/` }) };
}

for (const [provider, reply] of Object.entries(replies)) {
  test(`${provider} works an agent slot, across a failure and a new sitting`, async (t) => {
    const last = reply("", [["write", { path: "note", text: "walnut" }], ["finish", { result: "walnut" }]]);
    const { model, requests } = await scripted(t, provider, [429, "slow down"], reply("", [["read", { path: "word" }]]), [401, `bad key ${KEY}`], last);
    const options = { entry: "find", caps: ["fs:."], files: new MemoryFiles({ word: Uint8Array.of(0x77, 0xff) }), journal: new MemoryJournal(), model };
    const { outcome, error } = await research.run(options);
    assert.deepEqual([outcome, error.code, error.message], ["blocked", "E_MODEL", `${provider}/m failed: status 401: bad key [the key]`]);
    const { output, usage } = await research.run(options);
    assert.deepEqual([output, options.files.text("note"), usage], ["walnut", "walnut", { model_calls: 2, input_tokens: 20, output_tokens: 4 }]);

    const { path, key, tools, messages } = requests.at(-1);
    assert.deepEqual([path, key], provider === "openai" ? ["/v1/chat/completions", `Bearer ${KEY}`] : ["/v1/messages", KEY]);
    assert.deepEqual(tools.map((tool) => (tool.function ?? tool).name).filter((name) => ["sh", "fetch", "finish"].includes(name)), ["finish"]);
    assert.match(JSON.stringify(messages.at(-1)), /"tool_(call|use)_id":"id-read","content":"[^"]*(\ufffd|binary)/);
  });

  test(`${provider} is held to a closed schema, or else told it, and hears why an answer was rejected`, async (t) => {
    const script = [reply('{"answer": [{"a": "one"}]}'), [400, "no such schema support"], reply('Here:\n{"answer": [{"a": 1}]}')];
    const { model, requests } = await scripted(t, provider, ...script);
    assert.equal((await picker.run({ model })).output[0].a, 1);
    const list = (requests[0].response_format?.json_schema ?? requests[0].output_config.format).schema.properties.answer;
    assert.deepEqual([list.maxItems, list.items.required, list.items.additionalProperties], provider === "openai" ? [2, ["a", "b"], false] : [undefined, ["a"], false]);
    assert.equal(requests[2].response_format ?? requests[2].output_config, undefined);
    assert.match(JSON.stringify(requests[2]), /fits this schema/);
    assert.match(JSON.stringify(requests[2].messages.at(-1)), /not accepted/);
  });
}

test("caller is no model, and a model may leave a slot to the caller", async () => {
  assert.equal(modelNamed("caller", {}), undefined);
  assert.throws(() => modelNamed("gpt", {}), { code: "E_USAGE" });
  assert.equal((await picker.run({ model: () => undefined })).request.kind, "ask");
  assert.equal((await picker.run({ unattended: true })).error.code, "E_UNATTENDED");
});
