import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { toBytes, toText } from "../dist/bytes.js";
import { Approval, load, MemoryFiles, MemoryJournal, RawJSON, Skill } from "../dist/index.js";
import { items, members } from "../dist/json.js";
import { nodeFetch } from "../dist/node.js";
import { build, goHost, seeded, serve } from "./support.js";

const skillOf = (...args) => load(readFileSync(build(...args)));

test("any bytes pass through text, and any JSON through members and items", () => {
  const random = seeded(1);
  const bytes = [0, 0x41, 0x80, 0x90, 0xa0, 0xbb, 0xbf, 0xc2, 0xe0, 0xed, 0xef, 0xf0, 0xf4, 0xff];
  const value = (depth) => [
    () => random(100), () => null, () => Array.from({ length: random(6) }, () => '"\\,:[]{} '[random(9)]).join(""),
    () => Array.from({ length: random(4) }, () => value(depth + 1)),
    () => Object.fromEntries(Array.from({ length: random(4) }, () => [`k${value(9)}`, value(depth + 1)])),
  ][random(depth > 3 ? 3 : 5)]();
  for (let i = 0; i < 2000; i++) {
    const data = Uint8Array.from({ length: random(12) }, () => bytes[random(bytes.length)]);
    assert.deepEqual(toBytes(JSON.parse(JSON.stringify(toText(data)))), data);
    const whole = { a: value(0), list: [value(0), value(0)] };
    const text = JSON.stringify(whole, null, random(3));
    assert.deepEqual([JSON.parse(members(text).get("a")), items(members(text).get("list")).map((item) => JSON.parse(item))], [whole.a, whole.list]);
    assert.equal(new RawJSON(text).text, JSON.stringify(whole));
  }
});

test("patterns match as in Go", async () => {
  const module = build({ plan: `inputs: {pattern: string, texts: {type: array, items: string}}
steps: [{set: '[[re.search(pattern, t), re.findall(pattern, t), re.sub(pattern, "<>", t)] for t in texts]'}]` });
  const skill = await load(readFileSync(module));
  const texts = ["", "aab", "é😀 Straße\nK ſ", "a\udcffb\udcc3", "x1_ y2\r\n", "a".repeat(2000)];
  const patterns = ["", "a*", "(a)|(b)", "\\b", "(?i)[k-s]", "(?m)^.?$", "(?s).", "\\pL+", "[^a]", "(?P<n>\\w)(\\d)?", "^(a+)+$b", "[[:upper:]]\\z", "a*?", "(|a)*", "\\x{fffd}", "\\Q.\\E|\\p{Greek}", "(?=a)", "(a", "\\1", "a{1001}"];
  await Promise.all(patterns.map(async (pattern) => {
    const input = { inputs: { pattern, texts } };
    const [got, want] = [await skill.run(input), await goHost({ module, input })];
    assert.deepEqual([got.outputJSON, got.error?.code], [want.outputJSON, want.result.error?.code], pattern);
  }));
});

test("packed files are read, and give the program the identity that Go does", async () => {
  const names = [`${"long/".repeat(30)}name`, "x".repeat(120), "é.txt"];
  const files = { ...Object.fromEntries(names.map((name) => [name, `of ${name}`])), "large.bin": Buffer.alloc(3 << 20, "large\xff", "latin1") };
  const module = build({ plan: "inputs: {path: string}\nsteps: [{id: f, read: '${{ skill_dir }}/${{ path }}'}]\noutput: f.text[:400]", files });
  const skill = await load(readFileSync(module));
  for (const path of names) {
    const journal = new MemoryJournal();
    assert.equal((await skill.run({ inputs: { path }, journal })).output, `of ${path}`);
    assert.equal((await goHost({ module, journal })).result.output, `of ${path}`);
  }
});

test("a module with an import that no grant covers is not instantiated", async () => {
  const inputs = { ticket: "x", url: "https://example.test/" };
  await assert.rejects((await skillOf("review")).run({ inputs, caps: ["net:*"] }), (error) => error.code === "E_CAP_MISSING" && error.cause instanceof WebAssembly.LinkError);

  const journal = new MemoryJournal();
  const options = { inputs, journal, answers: { draft: [{ text: "t", weight: 1, id: 1n }] }, approve: ["agree"], env: { API_TOKEN: "hunter2" } };
  const { outcome, error } = await (await skillOf("review", "--caps=")).run(options);
  assert.deepEqual([outcome, error.code, error.caps], ["blocked", "E_CAP_MISSING", ["secret:API_TOKEN"]]);
  const resumed = await (await skillOf("review")).run({ ...options, caps: ["net:*", "secret:API_TOKEN"], fetch: async () => new Response("ok") });
  assert.equal(resumed.output.sent, "ok");
});

test("a secret's reference holds in a later sitting, and from Go", async () => {
  const module = build({ plan: "steps: [{id: key, set: 'env(\"KEY\")'}, {confirm: Go on.}, {write: out, text: '${{ key }}'}]" });
  const [caps, env] = [["secret:KEY", "fs:."], { KEY: "the-key-itself" }];
  const skill = await load(readFileSync(module));
  const own = new MemoryJournal();
  await skill.run({ caps, env, journal: own });
  for (const journal of [own, new MemoryJournal((await goHost({ module, caps }, env)).journal)]) {
    const files = new MemoryFiles();
    await skill.run({ caps, env, journal, files, reply: { decision: "approve" } });
    assert.equal(files.text("out"), env.KEY);
    assert.ok(!JSON.stringify(journal).includes(env.KEY));
  }
});

test("limits, timeouts and signals stop a run", async () => {
  const skill = await skillOf({ plan: `entries:
  spin: {steps: [{id: s, set: 'len([0 for a in range(100000) for b in range(100000) if False])'}]}
  grow: {steps: [{id: s, set: '"x" * 100000000'}]}
  slow: {steps: [{id: s, tool: a.b, timeout: 20ms}]}` });
  const caps = ["mcp:a"];
  assert.match((await skill.run({ entry: "spin", caps, fuel: 1e6 })).error.message, /fuel/);
  assert.deepEqual((await skill.run({ entry: "grow", caps, memory: 1 << 24 })).error.step, "s");
  await assert.rejects(skill.run({ entry: "spin", caps, fuel: 1e15, signal: AbortSignal.timeout(20) }), { code: "E_INTERRUPTED" });
  assert.equal((await skill.run({ entry: "slow", caps, tools: () => new Promise(() => {}) })).error.fault, "timeout");
  await assert.rejects(skill.run({ entry: "spin", fuel: -1 }), { code: "E_USAGE" });
});

test("an effect can ask a person first", async () => {
  const skill = await skillOf({ plan: "steps: [{tool: mail.send, args: {to: '\"Ada\"'}}]" });
  const effects = (standard) => ({ ...standard, perform: (call, signal) => (call.approved ? standard.perform(call, signal) : Promise.reject(new Approval("Send it?"))) });
  const options = { caps: ["mcp:mail.send"], effects, journal: new MemoryJournal(), tools: (...call) => call.slice(0, 3) };
  assert.equal((await skill.run(options)).request.prompt, "Send it?");
  assert.deepEqual((await skill.run({ ...options, reply: { decision: "approve" } })).output, ["mail", "send", { to: "Ada" }]);
});

test("nodeFetch connects only to the addresses that it checked, and unpacks before redaction", async (t) => {
  const host = await serve(t, (_, response) => response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync("it is hunter2")));
  const skill = await skillOf({ plan: "inputs: {url: string}\nsteps: [{id: got, fetch: '${{ url }}'}]\noutput: got.text" });
  const inputs = { url: `http://api.example.test:${host.split(":")[1]}/` };
  const run = (...caps) => skill.run({ inputs, caps, env: { KEY: "hunter2" }, fetch: nodeFetch(async () => ["127.0.0.1"]) });
  assert.deepEqual((await run("net:*")).error.caps, [`net:${host}`]);
  assert.equal((await run("net:*.example.test", `net:${host}`, "secret:KEY")).output, "it is [secret KEY]");
  assert.equal((await skill.run({ inputs, caps: ["net:*"] })).error.code, "E_ENV_DEP_MISSING");
});

test("a reused instance starts as a new one does", async () => {
  const plan = "inputs: {n: integer}\nsteps: [{id: a, set: '[str(i) for i in range(n)]'}, {id: b, ask: Say., with: len(a)}]\noutput: '[a[-1:], b]'";
  const module = new WebAssembly.Module(readFileSync(`${build({ plan }, "--target=worker")}/svm/skill.wasm`));
  const [reused, fresh] = [new Skill(module, { reuse: true }), new Skill(module)];
  const random = seeded(2);
  const { Instance } = WebAssembly;
  let made = 0;
  WebAssembly.Instance = function (...args) {
    made++;
    return new Instance(...args);
  };
  for (let i = 0; i < 200; i++) {
    const options = { inputs: { n: random(4000) }, fuel: 1 + random(80_000), memory: (1 + random(16)) << 16, answers: random(2) ? { b: [`${i}`] } : {} };
    assert.deepEqual(await reused.run(options), await fresh.run(options));
  }
  WebAssembly.Instance = Instance;
  assert.ok(made < 300, `${made} instances were made`);
});

test("a damaged module is refused or contained", async () => {
  await assert.rejects(load(Buffer.from("not wasm")), { code: "E_MODULE" });
  await assert.rejects(load(Buffer.from("0061736d01000000", "hex")), { code: "E_MODULE" });
  const wasm = readFileSync(build("sum"));
  const sections = wasm.lastIndexOf("svm.abi");
  const random = seeded(3);
  for (let i = 0; i < 300; i++) {
    const copy = Buffer.from(wasm);
    copy[sections + random(wasm.length - sections)] = random(256);
    await load(copy).then((skill) => skill.run({ inputs: { numbers: [1] } })).catch((error) => assert.match(error.code, /^E_(MODULE|USAGE|INPUT)$/));
  }
});

test("a module that lies about its fuel, memory, addresses or imports is stopped", async (t) => {
  const skill = await skillOf("review", "--caps=");
  const { Instance } = WebAssembly;
  t.after(() => (WebAssembly.Instance = Instance));
  const lying = (lies, options) => {
    WebAssembly.Instance = function (module, imports) {
      const { exports } = new Instance(module, imports);
      return { exports: { ...exports, ...lies(exports, imports["svm:model"].ask) } };
    };
    return skill.run({ inputs: { ticket: "x" }, fuel: 1e6, memory: 1 << 20, ...options });
  };
  assert.match((await lying(() => ({ run: () => 0 }))).error.message, /fuel/);
  assert.match((await lying(({ memory }) => ({ run: () => (memory.grow(64), 0) }))).error.message, /memory/);
  assert.equal((await lying((_, ask) => ({ run: () => ask(1, -8, 4) }))).error.code, "E_MODULE");
  assert.equal((await lying(() => ({ reserve: () => -1 }))).error.code, "E_MODULE");
  assert.equal((await lying(() => ({ run: () => 3, callImport: () => 99 }))).error.code, "E_MODULE");
  await assert.rejects(lying((_, ask) => ({ run: () => (ask(1, 0, 0), 1) })), { code: "E_MODULE" });
});

test("a value that the guest cannot read is refused where it comes in, and the run is not lost", async () => {
  const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
  const flawed = [new RawJSON("[-1e400]"), new RawJSON(`[${"9".repeat(310)}]`), new RawJSON(nested(501)), JSON.parse(nested(100_000))];
  const why = /too large|nested more than 500/;
  const skill = await skillOf({ plan: "inputs: {a: {type: array, default: []}}\nsteps: [{id: q, ask: Q, returns: {type: array}}]" });
  const caller = await skillOf({ plan: "steps: [{tool: a.b}]" });
  const good = new RawJSON(`["1e999 \\" ${"[".repeat(600)}",1e-999,${nested(499)}]`);
  for (const value of flawed) {
    await assert.rejects(skill.run({ inputs: { a: value } }), { code: "E_INPUT", message: why });
    await assert.rejects(skill.run({ answers: { q: [value] } }), { code: "E_INPUT", message: why });

    const journal = new MemoryJournal();
    await skill.run({ journal });
    const { outcome, error } = await skill.run({ journal, reply: { answer: value } });
    assert.deepEqual([outcome, error.code], ["waiting", "E_SLOT_INVALID"]);
    assert.equal((await skill.run({ journal, reply: { answer: good } })).outcome, "done");

    const model = ({ turns }) => (turns.length === 0 ? { value, state: value } : { value: [turns[0].rejected] });
    assert.match((await skill.run({ model, journal: new MemoryJournal() })).output[0], why);

    assert.match((await caller.run({ caps: ["mcp:a.b"], tools: () => value })).error.message, why);
  }
});
