// Reads what a module says about itself. None of it grants anything.

import { type PackedFile, unpack } from "./archive.ts";
import { concat, sha256, toBytes, toText } from "./bytes.ts";
import { damaged, type Failure, failureOf, quote, SvmError } from "./errors.ts";
import { isObject, parse } from "./json.ts";

export interface Position {
  file?: string;
  line?: number;
  column?: number;
}

export interface Step {
  id: string;
  kind: string;
  /** The index of the step that holds it, or -1. */
  parent: number;
  summary: string;
  source?: Position;
  plan?: Position;
  pure?: boolean;
  needs?: { env?: string[] };
}

/** One operation of a skill. The default one has an empty name. */
export interface Operation {
  name: string;
  description?: string;
  /** JSON Schemas, by name. */
  inputs?: Record<string, unknown>;
  output?: unknown;
  wants?: { cap: string; import: string; required?: boolean }[];
}

export interface Never {
  path?: string;
  write?: string;
  from?: string;
}

export interface Manifest {
  name: string;
  description: string;
  entries: Operation[];
  steps: Step[];
  never?: Never[];
  needs?: { env?: string[] };
  sections?: unknown[];
}

const IMPORTS = new Set(
  "fs.read fs.write sh.run net.fetch env.get mcp.call model.ask model.agent model.confirm pure.regexp pure.file pure.sleep"
    .split(" ")
    .map((name) => `svm:${name}`),
);
const EXPORTS = "memory start reserve deliver run outputPtr outputLen callID callImport faultKind nextFrame".split(" ");
const SEMANTICS = 1;
const NO_STEP: Step = { id: "", kind: "", parent: -1, summary: "" };

export function needsGrant(name: string): boolean {
  return !name.startsWith("svm:pure.") && !name.startsWith("svm:model.");
}

export class Program {
  readonly module: WebAssembly.Module;
  readonly manifest: Manifest;
  readonly files: Map<string, PackedFile>;
  /** Every import that the program can reach, as the export callImport counts them. */
  readonly reached: string[];
  /** Those that the module has. */
  readonly linked: string[];
  readonly #manifestBytes: Uint8Array;
  #id: string | undefined;

  constructor(module: WebAssembly.Module) {
    this.module = module;
    const section = (name: string) => {
      const found = WebAssembly.Module.customSections(module, name);
      if (found.length !== 1) throw damaged(`it needs one section ${name}`);
      return new Uint8Array(found[0]!);
    };
    const abi = parse(toText(section("svm.abi")));
    if (!isObject(abi) || !isListOf(abi.imports, isText)) throw damaged("its section svm.abi cannot be read");
    if (abi.version !== 1 || toText(section("svm.version")) !== "1") {
      throw new SvmError("E_MODULE", "the module has a format that this host does not read", { hint: "upgrade the host" });
    }
    this.reached = abi.imports as string[];
    const imports = WebAssembly.Module.imports(module);
    this.linked = imports.map((entry) => `${entry.module}.${entry.name}`);
    const unknown = [...this.reached, ...this.linked].find((name) => !IMPORTS.has(name));
    if (unknown !== undefined) {
      throw new SvmError("E_MODULE", `the module imports ${quote(unknown)}, which this host does not have`, { hint: "upgrade the host" });
    }
    const exports = WebAssembly.Module.exports(module);
    const lacking = EXPORTS.find((name) => !exports.some((e) => e.name === name && e.kind === (name === "memory" ? name : "function")));
    if (lacking) throw damaged(`it does not export ${lacking}`);

    this.#manifestBytes = section("svm.manifest");
    const manifest = parse(toText(this.#manifestBytes));
    if (!isManifest(manifest)) throw damaged("its manifest cannot be read");
    this.manifest = { ...manifest, steps: manifest.steps ?? [] };
    const packed = section("svm.files");
    try {
      this.files = unpack(packed);
    } catch (error) {
      throw damaged(`its files cannot be read: ${failureOf(error, "").message}`);
    }
  }

  /** Returns the program's identity. Only an instance can show the bytecode, since workerd hides a module's bytes. */
  async id(bytecode: () => Uint8Array): Promise<string> {
    if (this.#id) return this.#id;
    const parts = [Uint8Array.of(SEMANTICS), bytecode(), this.#manifestBytes];
    for (const [path, file] of this.files) parts.push(toBytes((file.executable ? "x" : "-") + path), file.data);
    return (this.#id = await sha256(concat(parts.flatMap((part) => [varint(part.length), part]))));
  }

  /** Returns a step by an index from the guest, which may be out of range. */
  step(index: unknown): Step {
    return (typeof index === "number" && this.manifest.steps[index]) || NO_STEP;
  }
}

/** Points a failure at a step and at its line of the skill. */
export function locate(failure: Failure, step: Step): Failure {
  const { file, line, column } = failure.file ? failure : ((step.source?.file ? step.source : step.plan) ?? {});
  return { ...failure, step: step.id || undefined, file, line, column };
}

function varint(n: number): Uint8Array {
  const bytes = [];
  for (; n >= 0x80; n >>>= 7) bytes.push((n & 0x7f) | 0x80);
  return Uint8Array.of(...bytes, n);
}

export function isText(value: unknown): value is string {
  return typeof value === "string";
}

export function isListOf(value: unknown, fits: (item: unknown, index: number) => boolean): boolean {
  return Array.isArray(value) && value.every(fits);
}

/** Checks all that the host relies on. */
function isManifest(m: unknown): m is Manifest {
  const isNeeds = (needs: unknown = {}) => isObject(needs) && isListOf(needs.env ?? [], isText);
  const isWant = (want: unknown) => isObject(want) && isText(want.cap) && isText(want.import);
  const isEntry = (e: unknown) => isObject(e) && isText(e.name) && isObject(e.inputs ?? {}) && isListOf(e.wants ?? [], isWant);
  const isStep = (s: unknown, i: number) => isObject(s) && isText(s.id) && typeof s.parent === "number" && s.parent < i && isNeeds(s.needs);
  const isNever = (n: unknown) => isObject(n) && isText(n.path ?? "") && isText(n.write ?? "");
  return (
    isObject(m) && isText(m.name) && isNeeds(m.needs) &&
    isListOf(m.entries, isEntry) && isListOf(m.steps ?? [], isStep) && isListOf(m.never ?? [], isNever)
  );
}
