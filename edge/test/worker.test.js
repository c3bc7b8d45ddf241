// Tries the projects that svm build --target=worker writes, in real workerd.

import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Service } from "../dist/worker/service.js";
import { build, deploy, goHost, serve, TOKEN } from "./support.js";

const SECRET = "s3cret-of-the-service";
// JSON.parse would change each of these numbers.
const DRAFT = '{"text":"Merci ☺","weight":2.0,"id":9007199254740993}';
const outputOf = (sent) => `{"draft":${DRAFT},"words":["Ça","casse"],"sent":${JSON.stringify(sent)}}`;
const answer = `{"answer":${DRAFT}}`;
const review = build("review", "--target=worker", "--caps=net:127.0.0.1,secret:API_TOKEN");
const research = build("research", "--target=worker", "--caps=fs:./notes,fs:.:ro,net:127.0.0.1");

test("every route needs a token, and decisions the approver's", async (t) => {
  const approver = "the-approvers-own-token";
  const { call } = await deploy(t, review, { vars: { SVM_APPROVER_TOKEN: approver } });
  const inputs = { ticket: "x" };
  for (const token of ["", "wrong", `${TOKEN}x`, TOKEN.slice(0, -1)]) assert.equal((await call("GET", "/", undefined, token)).status, 401);
  assert.equal((await call("GET", "/")).name, "review");
  assert.equal((await call("POST", "/runs", { inputs, approve: ["agree"] })).status, 403);
  const { run } = await call("POST", "/runs", { inputs });
  assert.equal((await call("POST", `/runs/${run}/answer`, answer)).request.kind, "confirm");
  assert.equal((await call("POST", `/runs/${run}/answer`, { answer: true })).status, 400);
  assert.equal((await call("POST", `/runs/${run}/answer`, { decision: "approve" })).status, 400);
  assert.equal((await call("POST", `/runs/${run}/approve`)).status, 403);
  assert.equal((await call("PUT", `/runs/${run}/journal`, [])).status, 403);
  assert.equal((await call("POST", `/runs/${run}/start`, {})).status, 404);
  assert.equal((await call("POST", `/runs/${run}/approve`, { decision: "deny" }, approver)).error.code, "E_DENIED");

  const open = await deploy(t, review, { vars: { SVM_TOKEN: "" } });
  assert.equal((await open.call("GET", "/", undefined, "")).status, 503);
});

test("a run that ends at once is not kept, and leaves nothing for the next", async (t) => {
  const { call } = await deploy(t, build("sum", "--target=worker"));
  const sum = (numbers) => call("POST", "/runs", `{"inputs": {"numbers": ${numbers}}}`);
  assert.match((await sum("[9007199254740993, 2]")).text, /^{"run":null,"outcome":"done","output":{"total":9007199254740995,"count":2}/);
  assert.equal((await sum('["x"]')).error.code, "E_INPUT");
  assert.equal((await sum(`[${Array(20_000).fill(1)}]`)).output.total, 20_000);
  const together = await Promise.all(Array.from({ length: 40 }, (_, n) => sum(`[${n}]`)));
  assert.deepEqual(together.map((result) => result.output.total), Array.from(together.keys()));
  for (const bad of ["[", "[]", '{"input": {}}', '{"inputs": []}', '{"inputs": {"n": 1}}', '{"run": "a/b"}', '{"task": 1}', '{"fuel": 1}', '{"answers": {"a": 1}}']) {
    assert.equal((await call("POST", "/runs", bad)).status, 400, bad);
  }
  assert.equal((await call("POST", "/runs", { run: "named", inputs: { n: 1 } })).status, 400);
  const named = { run: "named", inputs: { numbers: [4] } };
  assert.deepEqual(await call("POST", "/runs", named), await call("POST", "/runs", named));
  assert.equal((await call("POST", "/runs", { ...named, task: "other" })).status, 409);
  assert.equal((await call("GET", "/runs/named")).output.total, 4);
  assert.equal((await call("DELETE", "/runs/named")).status, 204);
  assert.equal((await call("GET", "/runs/named")).status, 404);
});

test("a waiting run outlives workerd, and can be watched", async (t) => {
  const heard = [];
  const host = await serve(t, (request, response, body) => (heard.push([request.headers["x-key"], body]), response.end(`thanks, ${request.headers["x-key"]}`)));
  const vars = { API_TOKEN: SECRET };
  const first = await deploy(t, review, { vars });
  const { run, request } = await first.call("POST", "/runs", { inputs: { ticket: "Ça casse", url: `http://${host}/` } });
  await first.kill();

  const { call, send } = await deploy(t, review, { vars, state: first.state });
  assert.deepEqual((await call("GET", `/runs/${run}`)).request, request);
  const events = (await send("GET", `/runs/${run}/events?after=0`)).text();
  assert.equal((await call("POST", `/runs/${run}/answer`, { request: "other", answer: 1 })).status, 409);
  assert.equal((await call("POST", `/runs/${run}/answer`, { request: request.id, answer: 1 })).error.code, "E_SLOT_INVALID");
  await call("POST", `/runs/${run}/answer`, answer);
  const done = await call("POST", `/runs/${run}/approve`);
  assert.ok(done.text.includes(outputOf("thanks, [secret API_TOKEN]")), done.text);
  assert.deepEqual(heard, [[SECRET, "Merci ☺"]]);
  const journal = (await call("GET", `/runs/${run}/journal`)).text;
  assert.ok(!journal.includes(SECRET));
  assert.deepEqual(Array.from((await events).matchAll(/^data: (.*)$/gm), ([, entry]) => JSON.parse(entry)), JSON.parse(journal).slice(1));
});

test("Go finishes a run that waits in workerd, and the reverse", async (t) => {
  const { call } = await deploy(t, review);
  const module = join(review, "svm/skill.wasm");
  const inputs = { ticket: "Ça casse" };
  const inGo = (journal, reply) => goHost(`{"module":${JSON.stringify(module)},"journal":${journal},"reply":${reply}}`);

  const { run } = await call("POST", "/runs", { inputs });
  await call("POST", `/runs/${run}/answer`, answer);
  const finished = await inGo((await call("GET", `/runs/${run}/journal`)).text, '{"decision":"approve"}');
  assert.equal(finished.outputJSON, outputOf(null));
  assert.equal((await call("PUT", `/runs/${run}/journal`, finished.journal)).outcome, "done");

  const started = await goHost({ module, input: { inputs } });
  const waiting = await inGo(JSON.stringify(started.journal), answer);
  assert.deepEqual((await call("PUT", "/runs/from-go/journal", waiting.journal)).request, waiting.result.request);
  assert.ok((await call("POST", "/runs/from-go/approve")).text.includes(outputOf(null)));
  assert.equal((await inGo((await call("GET", "/runs/from-go/journal")).text, "null")).outputJSON, outputOf(null));

  assert.equal((await call("PUT", `/runs/${run}/journal`, waiting.journal)).status, 409);
  waiting.journal[1].time++;
  assert.equal((await call("PUT", "/runs/changed/journal", waiting.journal)).error.code, "E_REPLAY_DIVERGED");
  assert.equal((await call("GET", "/runs/changed")).status, 404);
});

test("an effect that was under way when workerd died is uncertain", async (t) => {
  let posts = 0;
  let arrived;
  const host = await serve(t, (request, response) => (request.method === "POST" && ++posts < 3 ? arrived() : response.end()));
  const posted = () => new Promise((resolve) => (arrived = resolve));
  const first = await deploy(t, research);
  const start = { entry: "post", inputs: { url: `http://${host}/` } };
  first.call("POST", "/runs", { ...start, run: "r" }).catch(() => {});
  await posted();
  assert.equal((await first.call("GET", "/runs/r")).outcome, "running");
  assert.equal((await first.call("POST", "/runs/r/resume")).error.code, "E_RUN_BUSY");
  await first.kill();

  const { call } = await deploy(t, research, { state: first.state });
  assert.equal((await call("POST", "/runs/r/resume")).request.kind, "uncertain");
  assert.equal(posts, 1);
  const retried = call("POST", "/runs/r/approve", { decision: "retry" });
  await posted();
  assert.equal((await call("POST", "/runs/r/cancel")).error.code, "E_CANCELLED");
  await retried;

  // A run without a name moves to its object just before the POST, which is then sent once.
  const moved = await call("POST", "/runs", start);
  assert.deepEqual([moved.output, posts, (await call("GET", `/runs/${moved.run}`)).outcome], [200, 3, "done"]);
});

test("files stay with their run, within the grants", async (t) => {
  const { call, send } = await deploy(t, research);
  const large = "é\udcff".repeat(1 << 20);
  const copied = await call("POST", "/runs", { entry: "copy", inputs: { source: "in", target: "notes/a b" }, files: { in: large } });
  assert.equal(copied.output, 3 << 20);
  assert.deepEqual(Buffer.from(await (await send("GET", `/runs/${copied.run}/files/notes/a%20b`)).arrayBuffer()), Buffer.alloc(3 << 20, "c3a9ff", "hex"));
  assert.equal((await call("GET", `/runs/${copied.run}/files`)).text, '["./in","./notes/a b"]');
  assert.equal((await call("GET", `/runs/${copied.run}`)).outcome, "done");

  const blocked = await call("POST", "/runs", { entry: "copy", inputs: { source: "in", target: "notes/../x" }, files: { in: "" } });
  assert.deepEqual([blocked.outcome, blocked.error.code], ["blocked", "E_CAP_DENIED"]);

  const { run, request } = await call("POST", "/runs", { entry: "find" });
  assert.deepEqual(request.tools.map((tool) => tool.name).filter((name) => name === "sh" || name === "read"), ["read"]);
  await call("PUT", `/runs/${run}/files/word`, "walnut");
  assert.equal((await call("POST", `/runs/${run}/answer`, { answer: { calls: [{ tool: "read", args: { path: "word" } }] } })).request.results[0].text, "walnut");
});

test("a wildcard does not reach the model's key", () => {
  const env = { SVM_MODEL: "openai/m", OPENAI_API_KEY: "key", SVM_TOKEN: TOKEN, OTHER: "x" };
  const names = (caps) => Object.keys(new Service(undefined, { caps }).options(env).env);
  assert.deepEqual(names(["env:*", "env:OPENAI_API_KEY"]), ["SVM_MODEL", "OTHER"]);
  assert.ok(names(["secret:OPENAI_API_KEY"]).includes("OPENAI_API_KEY"));
});

test("the worker's own model fills slots", async (t) => {
  const host = await serve(t, (_, response) => response.end(JSON.stringify({ choices: [{ message: { content: DRAFT } }] })));
  const { call } = await deploy(t, review, { vars: { SVM_MODEL: "openai/scripted", OPENAI_BASE_URL: `http://${host}/v1` } });
  const { text } = await call("POST", "/runs", { inputs: { ticket: "Ça casse" }, approve: ["agree"] });
  assert.ok(text.startsWith(`{"run":null,"outcome":"done","output":${outputOf(null)}`), text);
});

test("a module that lacks a grant is not instantiated", async (t) => {
  const project = build("review", "--target=worker");
  copyFileSync(build("review"), join(project, "svm/skill.wasm"));
  const { error } = await (await deploy(t, project)).call("POST", "/runs", { inputs: { ticket: "x" } });
  assert.match(error.message, /cannot be instantiated: no grant covers svm:env.get, svm:net.fetch/);
});
