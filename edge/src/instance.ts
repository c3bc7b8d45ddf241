// Drives one instance of a module through the exports in docs/abi.md. Whatever
// the module hands over is checked, since svm may not have built it.

import { toBytes, toText, utf8 } from "./bytes.ts";
import { damaged, failureOf, interrupted, SvmError } from "./errors.ts";
import type { Program } from "./program.ts";

export interface Limits {
  /** Bounds the guest's computation, at about one unit an operation. */
  fuel: number;
  /** Bounds the guest's memory, in bytes. */
  memory: number;
}

export interface Submitted {
  id: number;
  import: string;
  payload: string;
  /** False if the module was built without the import. */
  linked: boolean;
}

/** A failure that ends a program, and that it cannot catch. */
export class Fault extends Error {
  readonly kind: "trap" | "fuel" | "memory" | "depth" | "thrown";
  /** The names of functions, the innermost first. */
  readonly frames: string[];

  constructor(kind: Fault["kind"], message: string, frames: string[] = []) {
    super(message);
    this.kind = kind;
    this.frames = frames;
  }
}

interface Exports {
  memory: WebAssembly.Memory;
  start(fuel: bigint, memory: number): void;
  reserve(size: number): number;
  deliver(id: number): number;
  run(slice: number): number;
  outputPtr(): number;
  outputLen(): number;
  callID(): number;
  callImport(): number;
  faultKind(): number;
  nextFrame(): number;
}

const [PAUSED, WAITING, DONE, UNLINKED] = [0, 1, 2, 3];
const FAULTS = ["trap", "fuel", "memory", "depth", "thrown"] as const;
const CODE_ADDRESS = 16384;
const MAX_MEMORY = 2 ** 31;
const MAX_FRAMES = 1 << 16;
const MAX_CALLS = 1 << 20; // submitted in one turn

/** About a millisecond of fuel. */
const SLICE = 200_000;
/** How often a busy guest lets the event loop turn, in calls of `run`. */
const BREATH = 64;

export class Instance {
  readonly #program: Program;
  readonly #guest: Exports;
  #memoryLimit = 0;
  #slicesLeft = 0;
  #runs = 0;
  #calls: Submitted[] = [];
  #callBytes = 0;
  #globals: { global: WebAssembly.Global; value: unknown }[] = [];

  /** Instantiates a module with only the imports that `supplies` allows. It is the engine that refuses one which has others. */
  constructor(program: Program, supplies: (name: string) => boolean) {
    this.#program = program;
    const imports: Record<string, WebAssembly.ModuleImports> = {};
    const withheld = program.linked.filter((name) => !supplies(name));
    for (const name of program.linked) {
      const [from, field] = name.split(".") as [string, string];
      const functions = (imports[from] ??= {});
      if (!withheld.includes(name)) functions[field] = (id: number, at: number, size: number) => this.#submit(id, name, at, size, true);
    }
    try {
      this.#guest = new WebAssembly.Instance(program.module, imports).exports as unknown as Exports;
    } catch (error) {
      if (!(error instanceof WebAssembly.LinkError) || withheld.length === 0) throw damaged(failureOf(error, "").message);
      const hint = "grant that, or build the module with svm build --caps=…, which leaves out the imports that are not granted";
      throw new SvmError("E_CAP_MISSING", `the module cannot be instantiated: no grant covers ${withheld.join(", ")}`, { hint }, error);
    }
  }

  /** Returns the program's bytecode, before it starts. */
  bytecode(): Uint8Array {
    try {
      return this.#view(CODE_ADDRESS, this.#word(CODE_ADDRESS + 8));
    } catch {
      throw damaged("it has no bytecode");
    }
  }

  /** Returns the memory, and notes the globals, of an instance that has not started. */
  remember(): Uint8Array | undefined {
    const globals = Object.values(this.#guest).filter((exported) => exported instanceof WebAssembly.Global);
    if (globals.length === 0) return undefined;
    this.#globals = globals.map((global) => ({ global, value: global.value }));
    return new Uint8Array(this.#guest.memory.buffer);
  }

  get size(): number {
    return this.#guest.memory.buffer.byteLength;
  }

  /** Sets every exported global and every byte as they began, so that nothing of a run remains. */
  restore(initial: Uint8Array): void {
    for (const { global, value } of this.#globals) global.value = value;
    new Uint8Array(this.#guest.memory.buffer).fill(0, initial.length).set(initial);
    this.#calls = [];
    this.#callBytes = this.#runs = 0;
  }

  start(input: string, { fuel, memory }: Limits): void {
    // A module starts with the pages that its program fills, whatever the limit.
    this.#memoryLimit = Math.max(memory, Math.min(this.size, 64 << 20));
    this.#slicesLeft = fuel / SLICE + 2;
    this.#enter(() => this.#guest.start(BigInt(fuel), Math.min(memory, MAX_MEMORY)));
    this.deliver(0, input);
  }

  deliver(id: number, reply: string): void {
    const bytes = toBytes(reply);
    const woke = this.#enter(() => {
      this.#view(this.#guest.reserve(bytes.length), bytes.length).set(bytes);
      return this.#guest.deliver(id);
    });
    if (!woke) throw damaged(`it is not waiting for call ${id}`);
  }

  /** Runs until every task waits, or the program gives its result. Throws a {@link Fault} if it traps. */
  async run(signal?: AbortSignal): Promise<{ calls: Submitted[]; result?: string }> {
    const guest = this.#guest;
    for (;;) {
      if (++this.#runs % BREATH === 0) await new Promise((resume) => setTimeout(resume));
      if (signal?.aborted) throw interrupted();
      const status = this.#enter(() => guest.run(SLICE));
      if (status === WAITING || status === DONE) {
        const calls = this.#calls;
        this.#calls = [];
        this.#callBytes = 0;
        return { calls, result: status === DONE ? this.#enter(() => this.#text(guest.outputPtr(), guest.outputLen())) : undefined };
      } else if (status === UNLINKED) {
        this.#enter(() => this.#submit(guest.callID(), this.#program.reached[guest.callImport()], guest.outputPtr(), guest.outputLen(), false));
      } else if (status !== PAUSED) {
        throw new Fault("trap", `the interpreter stopped: it gave the status ${status}`);
      } else if (--this.#slicesLeft < 0) {
        throw new Fault("fuel", "the module does not count its fuel");
      }
    }
  }

  #submit(id: number, name: string | undefined, at: number, size: number, linked: boolean): void {
    if (name === undefined) throw new RangeError("it called an import that it does not list");
    if ((this.#callBytes += size >>> 0) > this.#memoryLimit || this.#calls.length === MAX_CALLS) {
      throw new Fault("memory", "the program's calls need more memory than it may have");
    }
    this.#calls.push({ id: id >>> 0, import: name, payload: this.#text(at, size), linked });
  }

  /** Calls into the guest, and turns whatever goes wrong there into a {@link Fault}. */
  #enter<T>(call: () => T): T {
    let result;
    try {
      result = call();
    } catch (error) {
      throw error instanceof Fault ? error : this.#explain(failureOf(error, "").message);
    }
    if (this.size > this.#memoryLimit) throw new Fault("memory", "the module does not keep to its memory");
    return result;
  }

  #explain(reason: string): Fault {
    const guest = this.#guest;
    const frames: string[] = [];
    let kind: Fault["kind"] = "trap";
    let message = `the interpreter stopped: ${reason}`;
    try {
      kind = FAULTS[guest.faultKind()] ?? kind;
      if (kind === "thrown") message = toText(this.#view(guest.outputPtr(), guest.outputLen()));
      for (let index; frames.length < MAX_FRAMES && (index = guest.nextFrame()) >= 0; ) {
        const name = this.#word(this.#word(CODE_ADDRESS + 24) + 32 * index + 24);
        frames.push(toText(this.#view(name + 12, Math.min(this.#word(name + 4), 256))));
      }
    } catch {
      // A damaged guest cannot say more than it has so far.
    }
    return new Fault(kind, message, frames);
  }

  /** Throws a RangeError for a span outside the memory. */
  #view(at: number, size: number): Uint8Array {
    return new Uint8Array(this.#guest.memory.buffer, at >>> 0, size >>> 0);
  }

  #word(at: number): number {
    return new DataView(this.#guest.memory.buffer).getUint32(at, true);
  }

  #text(at: number, size: number): string {
    const text = utf8(this.#view(at, size));
    if (text === undefined) throw new RangeError("it gave text that is not UTF-8");
    return text;
  }
}
