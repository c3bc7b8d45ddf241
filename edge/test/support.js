// Builds skills, and starts servers and workerd on loopback.

import { buildSync } from "esbuild";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));
export const built = (...names) => join(root, ".build", ...names);
export const scratch = () => mkdtempSync(built("scratch-"));
export const TOKEN = "a-token-for-the-tests";

/** Returns a source of whole numbers below its argument. */
export function seeded(seed) {
  return (n) => (seed = (Math.imul(seed, 1103515245) + 12345) >>> 0, (seed >>> 8) % n);
}

/** Runs svm build on a skill of test/skills, or on a plan, and returns the path that it wrote. */
export function build(skill, ...flags) {
  const dir = scratch();
  let source = join(root, "test/skills", String(skill));
  if (skill.plan) {
    source = join(dir, "skill");
    const files = { "SKILL.md": "---\nname: test\ndescription: A test.\n---\n", "skill.plan.yaml": `svm: 1\n${skill.plan}`, ...skill.files };
    for (const [name, data] of Object.entries(files)) {
      mkdirSync(join(source, name, ".."), { recursive: true });
      writeFileSync(join(source, name), data);
    }
  }
  const env = { ...process.env, SVM_HOME: join(dir, "home") };
  execFileSync(built("svm"), ["build", source, "-o", join(dir, "out"), ...flags], { cwd: dir, env, stdio: "pipe" });
  return join(dir, "out");
}

/** Has the Go host do one sitting. */
export function goHost(sitting, env = {}) {
  return new Promise((resolve, reject) => {
    const child = spawn(built("gohost"), { env, stdio: ["pipe", "pipe", "inherit"] });
    child.stdin.end(typeof sitting === "string" ? sitting : JSON.stringify(sitting));
    child.stdout.toArray().then((chunks) => resolve(JSON.parse(Buffer.concat(chunks)))).catch(reject);
  });
}

/** Starts a server for the length of a test, and returns its host and port. */
export async function serve(t, handler) {
  const server = createServer(async (request, response) => handler(request, response, Buffer.concat(await request.toArray()).toString()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => (server.closeAllConnections(), server.close()));
  return `127.0.0.1:${server.address().port}`;
}

/** Bundles a script as wrangler would, leaving its wasm files as modules. */
export function bundle(options) {
  return buildSync({ bundle: true, format: "esm", external: ["*.wasm"], write: false, ...options }).outputFiles[0].text;
}

/**
 * Starts workerd, which can reach only loopback. `state` is a folder for the Durable Objects of the
 * class Run, and `wasm` has paths by module name.
 */
export async function workerd(t, { script, wasm = {}, vars = {}, state, date = "2026-01-01", flags = [] }) {
  const dir = scratch();
  writeFileSync(join(dir, "main.js"), script);
  const modules = Object.entries(wasm).map(([name, path]) => {
    copyFileSync(path, join(dir, basename(path)));
    return `(name = "${name}", wasm = embed "${basename(path)}")`;
  });
  const bindings = Object.entries(vars).map(([name, value]) => `(name = "${name}", text = ${JSON.stringify(value)})`);
  if (state) bindings.push('(name = "RUNS", durableObjectNamespace = "Run")');
  const objects = 'durableObjectNamespaces = [(className = "Run", uniqueKey = "runs", enableSql = true)], durableObjectStorage = (localDisk = "state"),';
  writeFileSync(join(dir, "config.capnp"), `
    using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      services = [
        (name = "main", worker = (
          modules = [(name = "main.js", esModule = embed "main.js"), ${modules}], bindings = [${bindings}], ${state ? objects : ""}
          compatibilityDate = "${date}", compatibilityFlags = ${JSON.stringify(flags)})),
        (name = "state", disk = (path = ${JSON.stringify(state ?? dir)}, writable = true)),
        (name = "internet", network = (allow = ["127.0.0.1/32"])),
      ],
      sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")]);`);
  const program = createRequire(import.meta.url)("workerd").default;
  const child = spawn(program, ["serve", "config.capnp", "--control-fd=3"], { cwd: dir, stdio: ["ignore", "inherit", "inherit", "pipe"] });
  const exited = once(child, "exit");
  const kill = () => (child.kill("SIGKILL"), exited);
  t.after(kill);
  const [line] = await Promise.race([once(child.stdio[3], "data"), exited.then(() => Promise.reject(new Error("workerd did not start")))]);
  return { url: `http://127.0.0.1:${JSON.parse(line).port}`, kill, pid: child.pid };
}

/** Serves a project that svm build --target=worker wrote, by its own settings. */
export async function deploy(t, project, { vars, state = scratch() } = {}) {
  const settings = JSON.parse(readFileSync(join(project, "wrangler.jsonc"), "utf8").replace(/^\s*\/\/.*$/gm, ""));
  const worker = await workerd(t, {
    script: bundle({ entryPoints: [join(project, settings.main)] }),
    wasm: { "svm/skill.wasm": join(project, "svm/skill.wasm") },
    vars: { ...settings.vars, SVM_TOKEN: TOKEN, ...vars },
    date: settings.compatibility_date, flags: settings.compatibility_flags, state,
  });
  const send = (method, path, body, token = TOKEN) =>
    fetch(worker.url + path, { method, headers: { authorization: `Bearer ${token}` }, body: typeof body === "object" ? JSON.stringify(body) : body });
  const call = async (...request) => {
    const response = await send(...request);
    const text = await response.text();
    return { status: response.status, text, ...(text.startsWith("{") && JSON.parse(text)) };
  };
  return { ...worker, state, send, call };
}
