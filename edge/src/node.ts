/**
 * What only Node can give a run: a real folder, and requests whose addresses are checked.
 *
 * @module
 */

import { randomUUID } from "node:crypto";
import { lookup } from "node:dns/promises";
import { constants, realpathSync } from "node:fs";
import { type FileHandle, lstat, mkdir, open, readlink, realpath, rename, rm } from "node:fs/promises";
import { type IncomingMessage, request as http } from "node:http";
import { request as https } from "node:https";
import { isIP } from "node:net";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { SvmError } from "./errors.ts";
import type { Transport } from "./fetch.ts";
import { DEFAULT_CWD, type FileStore } from "./files.ts";
import { absolute, segments, within } from "./paths.ts";

const MAX_LINKS = 40;
// The path has no link in it when it is checked, and opening a pipe would wait for ever.
const CAREFULLY = (constants.O_NOFOLLOW ?? 0) | (constants.O_NONBLOCK ?? 0);

/** Returns a store that shows a folder at the path `at`, the working folder by default. Nothing outside it can be reached, even by a link. */
export function folder(path: string, at = DEFAULT_CWD): FileStore {
  const root = realpathSync.native(path);
  const top = absolute(at, "/");
  const outside = (name: string) => new SvmError("E_CAP_DENIED", `${name} is outside the file store`, { hint: `use a path under ${top}`, fault: "permission" });
  const onDisk = (name: string) => {
    // On Windows these would part a name, or pick a file's stream.
    if (!within(name, top) || (sep === "\\" && /[\\:]/.test(name))) throw outside(name);
    return join(root, ...segments(name.slice(top.length)));
  };
  return {
    async resolve(name) {
      if (!within(name, top)) return name;
      const inside = relative(root, await follow(onDisk(name), { links: 0 }).catch(plainly));
      if (isAbsolute(inside) || inside.split(sep)[0] === "..") throw outside(`the target of ${name}`);
      return absolute(`./${inside.split(sep).join("/")}`, top);
    },
    read: (name, limit) => readFile(onDisk(name), limit).catch((error) => (error.code === "ENOENT" ? undefined : plainly(error))),
    write: (name, data, append) => writeFile(onDisk(name), data, append).catch(plainly),
  };
}

/** Node's messages end with the machine's own path, which is no business of the skill's. */
function plainly(error: Error): never {
  throw new Error(/^E[A-Z]+: ([^,]*)/.exec(error.message)?.[1] ?? error.message);
}

/** Follows the links in a path, which need not exist, nor need a link's target. */
async function follow(path: string, seen: { links: number }): Promise<string> {
  const real = await realpath(path).catch(() => undefined);
  if (real !== undefined || dirname(path) === path) return real ?? path;
  const above = await follow(dirname(path), seen);
  const here = join(above, relative(dirname(path), path));
  const target = await readlink(here).catch(() => undefined);
  if (target === undefined) return here;
  if (++seen.links > MAX_LINKS) throw new Error("too many levels of symbolic links");
  return follow(resolve(above, target), seen);
}

async function withFile<T>(path: string, flags: number, use: (file: FileHandle) => Promise<T>, mode?: number): Promise<T> {
  const file = await open(path, flags | CAREFULLY, mode);
  try {
    const info = await file.stat();
    if (!info.isFile()) throw new Error(info.isDirectory() ? "it is a folder" : "it is not a regular file");
    return await use(file);
  } finally {
    await file.close();
  }
}

function readFile(path: string, limit: number): Promise<Uint8Array> {
  return withFile(path, constants.O_RDONLY, async (file) => Buffer.concat(await file.createReadStream({ end: limit - 1, autoClose: false }).toArray()));
}

async function writeFile(path: string, data: Uint8Array, append: boolean): Promise<void> {
  const { O_WRONLY, O_CREAT, O_APPEND, O_EXCL } = constants;
  await mkdir(dirname(path), { recursive: true });
  if (append) return withFile(path, O_WRONLY | O_CREAT | O_APPEND, (file) => file.writeFile(data));
  const old = await lstat(path).catch(() => undefined);
  if (old && !old.isFile()) throw new Error(old.isDirectory() ? "it is a folder" : "it is not a regular file");
  // A file is replaced whole or not at all, which also leaves its other hard links alone.
  const draft = join(dirname(path), `.svm-${randomUUID()}`);
  try {
    const fill = async (file: FileHandle) => {
      if (old) await file.chmod(old.mode & 0o777); // the umask has had its say in open
      await file.writeFile(data);
    };
    await withFile(draft, O_WRONLY | O_CREAT | O_EXCL, fill, old?.mode);
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

/**
 * Returns a transport that resolves a name once, and connects only to those of its addresses that
 * are public or granted. `resolver` replaces the system's.
 */
export function nodeFetch(resolver = async (name: string) => (await lookup(name, { all: true })).map((found) => found.address)): Transport {
  return async ({ url, method, headers, body, signal, admit }) => {
    const literal = url.hostname.replace(/^\[|\]$/g, "");
    const addresses = (isIP(literal) ? [literal] : admit(await resolver(url.hostname))).map((address) => ({ address, family: isIP(address) }));
    const incoming = await new Promise<IncomingMessage>((respond, fail) => {
      const sent: Record<string, string | number> = { "accept-encoding": "gzip", ...(body && { "content-length": body.length }) };
      headers.forEach((value, name) => (sent[name] = value));
      (url.protocol === "https:" ? https : http)(url, {
        method, signal, headers: sent,
        agent: false, // a pooled connection would skip the check
        lookup: (_name, { all }, found) => (all ? found(null, addresses) : found(null, addresses[0]!.address, addresses[0]!.family)),
      }, respond).on("error", fail).end(body);
    });
    const received = new Headers();
    for (const [name, values = []] of Object.entries(incoming.headersDistinct)) for (const value of values) received.append(name, value);
    const status = incoming.statusCode!;
    if (method === "HEAD" || [204, 205, 304].includes(status)) {
      incoming.destroy();
      return new Response(null, { status, headers: received });
    }
    let stream: Readable = incoming;
    if (received.get("content-encoding") === "gzip") {
      stream = pipeline(incoming, createGunzip(), () => {}); // whoever reads the stream hears of its failure
      for (const name of ["content-encoding", "content-length"]) received.delete(name);
    }
    return new Response(Readable.toWeb(stream) as ReadableStream, { status, headers: received });
  };
}
