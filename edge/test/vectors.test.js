// The Go host is held to the same vectors, by vectors_test.go.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { isPublic } from "../dist/address.js";
import { platformFetch } from "../dist/fetch.js";
import { covers, formatGrant, parseGrants } from "../dist/grants.js";
import { Host } from "../dist/host.js";
import { folder, nodeFetch } from "../dist/node.js";
import { root, scratch, serve } from "./support.js";

const vectors = JSON.parse(readFileSync(join(root, "test/vectors.json"), "utf8"));

test("grants are read as Go reads them", () => {
  for (const [text, want] of Object.entries(vectors.grants)) {
    if (want) assert.equal(formatGrant(parseGrants([text], "/p")[0], "/"), want);
    else assert.throws(() => parseGrants([text], "/p"), (error) => error.code === "E_USAGE" && !error.message.includes("hunter2"), text);
  }
  for (const [held, need, want] of vectors.covers) assert.equal(Boolean(covers(parseGrants([held], "/"), parseGrants([need], "/")[0])), want, `${held} ${need}`);
});

test("addresses are public as in Go", () => {
  for (const [address, want] of Object.entries(vectors.public)) assert.equal(isPublic(address), want, address);
});

const echo = (name, heard) => (request, response, body) => {
  const { pathname, searchParams } = new URL(request.url, "http://server");
  if (pathname === "/loop") return response.writeHead(302, { location: "/loop" }).end();
  if (pathname === "/large") return response.end("x".repeat(5 << 20));
  const seen = `${request.method} key=${searchParams.get("key") ?? ""} header=${request.headers["x-key"] ?? ""} body=${body}`;
  heard.push(`${name} ${seen}`);
  const status = ["303", "307"].find((code) => searchParams.has(code));
  if (status) response.writeHead(Number(status), { location: searchParams.get(status) });
  response.end(seen);
};

function workFolder() {
  const cwd = join(scratch(), "work");
  const place = (name) => (mkdirSync(dirname(join(cwd, name)), { recursive: true }), join(cwd, name));
  for (const [name, text] of Object.entries(vectors.files)) writeFileSync(place(name), text);
  for (const [name, target] of Object.entries(vectors.links)) symlinkSync(target, place(name));
  return cwd;
}

function asCall({ read, write, env, fetch: url, method, headers, append, body = "" }) {
  if (read) return ["svm:fs.read", { path: read }];
  if (write) return ["svm:fs.write", { path: write, append, content: [{ text: body }] }];
  return env ? ["svm:env.get", { name: env }] : ["svm:net.fetch", { url, method, headers, body: [{ text: body }] }];
}

for (const [transportName, transport] of Object.entries({ nodeFetch: nodeFetch(), platformFetch })) {
  for (const written of vectors.effects) {
    test(`${written.name}, with ${transportName}`, async (t) => {
      const heard = [];
      const [a, b] = [await serve(t, echo("A", heard)), await serve(t, echo("B", heard))];
      const holes = { A: a, B: b, PORT_A: a.split(":")[1], PORT_B: b.split(":")[1] };
      const fill = () => JSON.parse(JSON.stringify(written).replace(/\{(\w+)\}/g, (hole, name) => holes[name] ?? hole));
      const cwd = workFolder();
      const program = { manifest: { steps: [], never: written.never }, files: new Map() };
      const host = new Host(program, { caps: fill().caps, env: vectors.env, files: folder(cwd), fetch: transport });
      const perform = ([name, args], caps = []) => host.perform({ import: name, args, caps, step: { parent: -1 } }, t.signal);
      holes.REF = await perform(asCall({ env: "API_TOKEN" })).catch(() => "");

      const c = fill();
      for (const call of c.calls) {
        const got = await perform(asCall(call), c.step).then(
          (value) => ({ text: (value?.body ?? value)?.text ?? value ?? undefined }),
          ({ failure }) => ({ code: failure.code, lacks: call.lacks && failure.caps?.join(), begun: failure.begun }),
        );
        assert.deepEqual(got, call.code ? { code: call.code, lacks: call.lacks, begun: call.begun } : { text: call.text }, JSON.stringify(call));
      }
      assert.deepEqual(heard, c.heard ?? []);
      for (const [name, text] of Object.entries(c.written ?? {})) assert.equal(readFileSync(join(cwd, name), "utf8"), text);
    });
  }
}
