// Feeds the host's decoders mutations of good input. Each gets 300 from a fixed seed,
// or with SVM_FUZZ_SECONDS, as many as it can take in that time from a new one.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { decompress } from "fzstd";
import { unpack } from "../dist/archive.js";
import { formatGrant, parseGrants } from "../dist/grants.js";
import { load, MemoryFiles, MemoryJournal, modelNamed, SvmError } from "../dist/index.js";
import { build, seeded } from "./support.js";

const seconds = Number(process.env.SVM_FUZZ_SECONDS ?? 0);
const plan = `steps:
  - {id: note, read: note.txt}
  - {id: pick, ask: "Pick from \${{ note.text }}", returns: {type: array, items: integer}}
  - {write: out.txt, text: "\${{ pick }}"}
  - {confirm: Keep it.}`;
const wasm = readFileSync(build({ plan, files: { [`${"long/".repeat(30)}é`]: "text" } }, "--caps=fs:."));
const skill = await load(wasm);
const section = (name) => Buffer.from(WebAssembly.Module.customSections(new WebAssembly.Module(wasm), name)[0]);
const host = () => ({ caps: ["fs:."], files: new MemoryFiles({ "note.txt": "1 2" }), fuel: 1e6 });

const PIECES = [...'\0\n "\\,:.-/*[]{}079\xff', "null", "true", "[]", "{}", '""', "-1", "1e999", "__proto__", "::", ".*", ":ro"];

/** Changes a few places of a text, which stands for bytes as Latin-1 does. */
function mutate(text, random) {
  for (let changes = 1 + random(3); changes > 0; changes--) {
    const [at, from] = [random(text.length + 1), random(text.length + 1)];
    const piece = random(3) ? PIECES[random(PIECES.length)] : text.slice(from, from + random(20));
    text = text.slice(0, at) + piece + text.slice(at + [0, 1, piece.length, random(20)][random(4)]);
  }
  return text;
}

/** Replaces one part of a JSON text with a value of another shape, or else mutates its characters. */
function mutateJSON(text, random) {
  if (random(4) === 0) return mutate(text, random);
  let parts = 0;
  JSON.parse(text, (_, value) => (parts++, value));
  let left = random(parts);
  const other = [undefined, null, true, -1, 2 ** 53, "", "x", [], [null], [[]], {}, { toString: 0 }][random(12)];
  return JSON.stringify(JSON.parse(text, (_, value) => (left-- === 0 ? other : value))) ?? "";
}

/** `check` may end in an SvmError, and in no other. */
function fuzz(name, check) {
  test(name, async (t) => {
    const end = Date.now() + 1000 * seconds;
    const first = seconds ? Date.now() : 1;
    let seed = first;
    let refused = 0;
    for (; seconds ? Date.now() < end : seed <= 300; seed++) {
      try {
        await check(seeded(Math.imul(seed, 0x9e3779b1)));
      } catch (error) {
        if (!(error instanceof SvmError)) throw new Error(`with the seed ${seed}: ${error.stack}`);
        refused++;
      }
    }
    t.diagnostic(`${seed - first} inputs, of which ${refused} were refused`);
    assert.ok(refused < seed - first, "no input got past the first check");
  });
}

const packed = section("svm.files");
const tar = Buffer.from(decompress(packed)).toString("latin1");

/** Wraps bytes in a zstd frame of one raw block. */
function frame(data) {
  const header = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x38, 0, 0, 0]);
  header.writeUIntLE((data.length << 3) | 1, 6, 3);
  return Buffer.concat([header, data]);
}

fuzz("a damaged archive is refused, or gives no more than it holds", (random) => {
  const damaged = Buffer.from(mutate(random(2) ? tar : packed.toString("latin1"), random), "latin1");
  let files = new Map();
  try {
    files = unpack(damaged.length > tar.length / 2 ? frame(damaged) : damaged);
  } catch (error) {
    assert.ok(error instanceof Error); // its caller words it
  }
  assert.ok([...files.values()].reduce((size, file) => size + file.data.length, 0) <= 64 << 20);
});

const manifest = section("svm.manifest");

fuzz("a damaged manifest is refused, or runs", async (random) => {
  // The first is renamed, and another is added at the end with its length in three bytes.
  const copy = Buffer.from(wasm);
  copy.write("old", copy.indexOf("svm.manifest"));
  const content = Buffer.from(`\x0csvm.manifest${mutateJSON(manifest.toString(), random)}`);
  const header = Buffer.from([0, content.length | 0x80, (content.length >> 7) | 0x80, content.length >> 14]);
  const damaged = await load(Buffer.concat([copy, header, content]));
  assert.ok((await damaged.run({ ...host(), ...(random(2) && { caps: [] }), answers: { pick: [[1]] } })).outcome);
});

const journal = new MemoryJournal();
for (const reply of [undefined, { answer: "no list" }, { answer: [1] }, { decision: "approve" }]) await skill.run({ ...host(), journal, reply });
assert.equal(journal.entries().at(-1).kind, "finish");

fuzz("a forged journal is refused, or goes on", async (random) => {
  const entries = journal.entries().slice(0, 1 + random(journal.entries().length));
  const forged = random(entries.length);
  let hash = "";
  const sealed = entries.map((e, i) => {
    const body = i === forged ? mutateJSON(e.body, random) : e.body;
    hash = createHash("sha256").update(`${hash} ${e.seq} ${e.kind} ${e.call ?? 0} ${e.time}\n${body}`).digest("hex");
    return { ...e, body, hash };
  });
  const reply = [undefined, { answer: [2] }, { decision: "approve" }][random(3)];
  assert.ok((await skill.run({ ...host(), journal: new MemoryJournal(sealed), reply })).outcome);
});

const grants = ["fs:./a b/c:ro", "sh:git", "net:*.example.com:443", "net:[2001:db8::1]:80", "net:192.0.2.1", "env:A_*", "secret:KEY", "mcp:server.tool"];

fuzz("a grant that is accepted is read back from how it is printed", (random) => {
  const text = mutate(grants[random(grants.length)], random);
  for (const grant of parseGrants([text], "/work")) {
    const printed = formatGrant(grant, "/work");
    assert.doesNotThrow(() => assert.deepEqual(parseGrants([printed], "/work"), [grant]), `${text} is printed as ${printed}`);
  }
});

const replies = {
  "openai/m": { choices: [{ finish_reason: "stop", message: { content: "[1]", tool_calls: [{ id: "a", function: { name: "f", arguments: "{}" } }] } }], usage: { prompt_tokens: 1 } },
  "anthropic/m": { content: [{ type: "text", text: "[1]" }, { type: "tool_use", id: "a", name: "f", input: {} }], stop_reason: "end_turn", usage: { input_tokens: 1 } },
};

fuzz("a provider's malformed reply is the model's fault", async (random) => {
  const name = Object.keys(replies)[random(2)];
  const body = mutateJSON(JSON.stringify(replies[name]), random);
  const { fetch } = globalThis;
  globalThis.fetch = async () => new Response(body);
  try {
    const { error } = await skill.run({ ...host(), model: modelNamed(name, { OPENAI_API_KEY: "key", ANTHROPIC_API_KEY: "key" }) });
    assert.ok([undefined, "E_MODEL", "E_SLOT_INVALID"].includes(error?.code), `${body}: ${JSON.stringify(error)}`);
  } finally {
    globalThis.fetch = fetch;
  }
});
