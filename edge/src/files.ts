// The effects svm:fs.read and svm:fs.write, over a store that the embedder supplies.

import { concat, MAX_CONTENT, toBytes, toText } from "./bytes.ts";
import { failureOf, quote, SvmError } from "./errors.ts";
import { covers, type Grant } from "./grants.ts";
import { globCovers, protectedPart } from "./pathrules.ts";
import { absolute, parent, short, within } from "./paths.ts";
import type { Program } from "./program.ts";
import { content, type Scope, textArgument, tooLarge } from "./scope.ts";

export const DEFAULT_CWD = "/work";
/** Where a run finds the files that are packed in its module. */
export const SKILL_DIR = "/skill";

/** Holds a run's files. Paths are clean and absolute, and have been checked against the grants. */
export interface FileStore {
  /** Returns undefined if there is no such file. It need give no more than the first `limit` bytes. */
  read(path: string, limit: number): Promise<Uint8Array | undefined> | Uint8Array | undefined;
  /** Makes the file's folders too. */
  write(path: string, data: Uint8Array, append: boolean): Promise<void> | void;
  /** Follows the links in a path, if the store has links. The grants are checked against the result. */
  resolve?(path: string): Promise<string>;
}

/** Files in a map. */
export class MemoryFiles implements FileStore {
  /** By absolute path. */
  readonly files = new Map<string, Uint8Array>();

  /** Relative paths start at /work, the default working folder. */
  constructor(files: Record<string, string | Uint8Array> = {}) {
    for (const [path, data] of Object.entries(files)) this.write(absolute(path, DEFAULT_CWD), typeof data === "string" ? toBytes(data) : data, false);
  }

  read(path: string): Uint8Array | undefined {
    return this.files.get(path);
  }

  write(path: string, data: Uint8Array, append: boolean): void {
    const before = this.files.get(path);
    if (!before) checkPlace(path, this.files.keys());
    this.files.set(path, append && before ? concat([before, data]) : data);
  }

  /** Returns a file as text. */
  text(path: string): string | undefined {
    const data = this.read(absolute(path, DEFAULT_CWD));
    return data && toText(data);
  }
}

/** Throws if a new file would be in the place of a folder, or inside a file, as it could not on a disk. */
export function checkPlace(path: string, others: Iterable<string>): void {
  for (const other of others) {
    if (within(parent(other), path)) throw new Error("it is a folder");
    if (within(parent(path), other)) throw new Error("not a directory");
  }
}

export class Files {
  readonly #scope: Scope;
  readonly #program: Program;
  readonly #given?: FileStore;

  constructor(scope: Scope, program: Program, store?: FileStore) {
    this.#scope = scope;
    this.#program = program;
    this.#given = store;
  }

  async read(args: Record<string, unknown>): Promise<{ text: string }> {
    let path = this.#clean(args.path);
    const packed = within(path, SKILL_DIR);
    if (!packed) path = await this.#admit(path, true);
    const data = await this.#doing("read", path, async () => {
      const found = packed ? this.#program.files.get(path.slice(SKILL_DIR.length + 1))?.data : await this.#store().read(path, MAX_CONTENT + 1);
      if (!found) throw new Error("no such file or directory");
      return found;
    });
    if (data.length > MAX_CONTENT) throw tooLarge(short(path, this.#scope.cwd));
    return { text: this.#scope.vault.redact(toText(data)) };
  }

  async write(args: Record<string, unknown>): Promise<null> {
    const path = await this.#admit(this.#clean(args.path), false);
    let text = this.#scope.expand(content(args.content));
    await this.#doing("write", path, async () => {
      if (textArgument(args.path).endsWith("/") || within(this.#scope.cwd, path)) throw new Error("it is a folder");
      if (within(path, SKILL_DIR)) throw new Error("the skill's own files are read-only");
      // Put back the secrets that were redacted when this file was read.
      const original = !args.append && text.includes("[secret ") && (await this.#store().read(path, 2 * MAX_CONTENT));
      if (original) text = this.#scope.vault.restore(text, toText(original));
      await this.#store().write(path, toBytes(text), args.append === true);
    });
    return null;
  }

  #store(): FileStore {
    if (this.#given) return this.#given;
    throw new SvmError("E_ENV_DEP_MISSING", "this run has no file store", { hint: "pass files: new MemoryFiles(), or folder(PATH) from svm-edge/node" });
  }

  #clean(name: unknown): string {
    const path = textArgument(name);
    if (!path || path.length > 4096 || path.includes("\0")) throw new SvmError("E_STEP_FAILED", `${quote(path)} is not a path`);
    return absolute(path, this.#scope.cwd);
  }

  /** Follows a path's links and checks the file that it comes to. Rules hold both for that and for the name that it was given by. */
  async #admit(given: string, readOnly: boolean): Promise<string> {
    const scope = this.#scope;
    const path = await this.#doing(readOnly ? "read" : "write", given, async () => (await this.#given?.resolve?.(given)) ?? given);
    const need: Grant = { kind: "fs", scope: path, readOnly };
    // A store may ignore case, so a prohibition has to.
    const names = (pattern = "") => pattern && [path, given].some((name) => globCovers(pattern, name, scope.cwd) || globCovers(pattern.toLowerCase(), name.toLowerCase(), scope.cwd.toLowerCase()));
    for (const rule of this.#program.manifest.never ?? []) {
      if (!names(rule.path) && (readOnly || !names(rule.write))) continue;
      const message = `the skill's never rule for ${quote(rule.path ?? rule.write ?? "")} does not let it ${scope.doing(need)}${rule.from ? `: ${rule.from}` : ""}`;
      throw new SvmError("E_POLICY_DENIED", message, { hint: "no grant lifts this; do the job another way, or change the rule in the plan", fault: "permission" });
    }
    const guarded = readOnly ? undefined : (protectedPart(path) ?? (protectedPart(given) && path));
    if (guarded && !covers(scope.grants.filter((grant) => within(grant.scope, guarded)), need)) {
      const message = `${short(guarded, scope.cwd)} is protected, since other programs run or obey what it holds: only a grant that names it can change it`;
      throw scope.lacking(message, { kind: "fs", scope: guarded });
    }
    scope.require(need);
    return path;
  }

  async #doing<T>(verb: string, path: string, work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      if (error instanceof SvmError) throw error;
      throw new SvmError("E_STEP_FAILED", `cannot ${verb} ${short(path, this.#scope.cwd)}: ${failureOf(error, "").message}`);
    }
  }
}
