// Uses the package as others get it: from its tarball, and in a browser.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";
import { build, bundle, root, serve } from "./support.js";

test("the tarball installs elsewhere, has types, runs a skill and is small", (t) => {
  const cwd = mkdtempSync(join(tmpdir(), "svm-edge-"));
  t.after(() => rmSync(cwd, { recursive: true }));
  const run = (program, ...args) => execFileSync(program, args, { cwd, encoding: "utf8" });
  writeFileSync(join(cwd, "package.json"), '{"type": "module"}');
  const tarball = run("npm", "pack", "--silent", root).trim();
  run("npm", "install", "--silent", "--prefer-offline", "--no-audit", tarball);

  copyFileSync(build("research", "--caps=fs:."), join(cwd, "skill.wasm"));
  const [, example] = /```js\n([^]*?)```/.exec(readFileSync(join(root, "README.md"), "utf8"));
  writeFileSync(join(cwd, "main.js"), example);
  writeFileSync(join(cwd, "in.txt"), "hello");
  assert.equal(run("node", "main.js"), "done 5\n");
  assert.equal(readFileSync(join(cwd, "out/copy.txt"), "utf8"), "hello");

  writeFileSync(join(cwd, "typed.ts"), `
    import { load, type Result } from "svm-edge";
    export const result: Result = await (await load(new Uint8Array())).run({ caps: ["fs:."] });
    // @ts-expect-error
    await (await load(new Uint8Array())).run({ caps: "fs:." });`);
  run(join(root, "node_modules/.bin/tsc"), "--noEmit", "--strict", "--module", "nodenext", "typed.ts");

  const contents = ["", "/node", "/worker"].map((entry) => `export * from "svm-edge${entry}";`).join("");
  const size = (minify) => gzipSync(bundle({ stdin: { contents, resolveDir: cwd }, platform: "node", minify })).length;
  t.diagnostic(`gzipped, with dependencies: ${size(true)} bytes minified, ${size(false)} not`);
  assert.ok(size(true) < 100_000);
});

test("Chromium runs a skill that waits, matches and fetches", async (t) => {
  const pages = {
    "/": ["text/html", "<!doctype html>"],
    "/svm.js": ["text/javascript", bundle({ entryPoints: [join(root, "dist/index.js")] })],
    "/skill.wasm": ["application/wasm", readFileSync(build("review"))],
  };
  const host = await serve(t, ({ url, headers }, response, body) => {
    if (url === "/moved") return response.writeHead(307, { location: "/send" }).end();
    const [type, content] = pages[url] ?? ["text/plain", `${body} with ${headers["x-key"]}`];
    response.writeHead(200, { "content-type": type }).end(content);
  });
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(`http://${host}/`);
  const run = (path) => page.evaluate(async (url) => {
    const { load, MemoryJournal, platformFetch } = await import("/svm.js");
    const skill = await load(await (await fetch("/skill.wasm")).arrayBuffer());
    const options = { caps: [`net:${new URL(url).host}`, "secret:API_TOKEN"], env: { API_TOKEN: "hunter2" }, fetch: platformFetch, journal: new MemoryJournal() };
    await skill.run({ ...options, inputs: { ticket: "Ça casse", url }, approve: ["agree"] });
    return skill.run({ ...options, reply: { answer: { text: "Merci", weight: 1, id: 1 } } });
  }, `http://${host}${path}`);
  assert.deepEqual((await run("/send")).output, { draft: { text: "Merci", weight: 1, id: 1 }, words: ["Ça", "casse"], sent: "Merci with [secret API_TOKEN]" });
  assert.match((await run("/moved")).error.message, /a browser does not say where to/);
});
