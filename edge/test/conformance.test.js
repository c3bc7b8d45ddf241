import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { runSuite } from "./suite.js";
import { built, bundle, root, workerd } from "./support.js";

const suite = readFileSync(built("suite/suite.json"), "utf8");
const names = readdirSync(built("suite")).filter((name) => name.endsWith(".wasm"));

function judge(t, report) {
  const { machine, runs, withheld } = JSON.parse(suite);
  assert.deepEqual(report, { failures: [], passed: { machine: machine.length, runs: runs.length, withheld: withheld.length } });
  assert.ok(machine.length > 1000);
  t.diagnostic(JSON.stringify(report.passed));
}

test("Node passes the conformance suite", async (t) => {
  judge(t, await runSuite(suite, Object.fromEntries(names.map((name) => [name, new WebAssembly.Module(readFileSync(built("suite", name)))]))));
});

test("workerd passes the conformance suite", async (t) => {
  const contents = `
    import { runSuite } from "./test/suite.js";
    ${names.map((name, i) => `import m${i} from "./${name}";`).join("\n")}
    const modules = { ${names.map((name, i) => `"${name}": m${i}`)} };
    export default { fetch: async (request) => Response.json(await runSuite(await request.text(), modules)) };`;
  const { url } = await workerd(t, {
    script: bundle({ stdin: { contents, resolveDir: root } }),
    wasm: Object.fromEntries(names.map((name) => [name, built("suite", name)])),
  });
  judge(t, await (await fetch(url, { method: "POST", body: suite })).json());
});
