import { type Failure, failureOf, SvmError } from "./errors.ts";
import { SKILL_DIR } from "./files.ts";
import { Host, type HostOptions } from "./host.ts";
import { Pool } from "./pool.ts";
import { type Manifest, Program } from "./program.ts";
import { Run } from "./run.ts";
import type { Effects, Result, Sitting } from "./types.ts";

/** A run starts with nothing: it has only the grants, stores and model that these give it. */
export interface RunOptions extends Sitting, HostOptions {
  /** Wraps or replaces the standard effects, which check the grants. */
  effects?: (standard: Effects) => Effects;
}

/** Loads a module that `svm build` wrote. workerd compiles nothing at run time, so there, import the file and pass that. */
export async function load(wasm: WebAssembly.Module | BufferSource): Promise<Skill> {
  try {
    return new Skill(wasm instanceof WebAssembly.Module ? wasm : await WebAssembly.compile(wasm));
  } catch (error) {
    if (error instanceof SvmError) throw error;
    throw new SvmError("E_MODULE", `this is not a module: ${failureOf(error, "").message}`, { hint: "pass the bytes of a file that svm build wrote" }, error);
  }
}

function checkLimit(name: string, limit: number | undefined, most: number): void {
  if (limit !== undefined && !(Number.isInteger(limit) && limit >= 1 && limit <= most)) throw new SvmError("E_USAGE", `${name} must be a whole number from 1 to ${most}`);
}

/** A loaded module. Any number of runs may use it at once. */
export class Skill {
  readonly #program: Program;
  readonly #pool: Pool;

  /**
   * With `reuse`, instances are wiped and used again. That is for a module that `svm build
   * --target=worker` wrote: any other could keep something of one run for the next.
   */
  constructor(module: WebAssembly.Module, { reuse = false } = {}) {
    this.#program = new Program(module);
    this.#pool = new Pool(this.#program, reuse);
  }

  /** What the module says about itself. */
  get manifest(): Manifest {
    return this.#program.manifest;
  }

  /** The module's imports, which are all that it can do. */
  get imports(): readonly string[] {
    return this.#program.linked;
  }

  /** Whether the program can only compute, so that its runs never wait or block. */
  get pure(): boolean {
    return this.#program.reached.every((name) => name.startsWith("svm:pure."));
  }

  /**
   * Starts a run, or goes on from the end of its journal, until it finishes or has to stop. A failed
   * step is a result. What is thrown is an {@link SvmError} for bad input, an import that no grant
   * covers, a journal that cannot be written or replayed, or an interruption.
   */
  run(options: RunOptions = {}): Promise<Result> {
    return this.#with(options, (run, cwd) => run.proceed({ cwd, skill_dir: SKILL_DIR }));
  }

  /** Checks a journal against the program and says where its run stands, performing and writing nothing. */
  replay(options: RunOptions): Promise<Result> {
    return this.#with(options, (run) => run.replay());
  }

  /** Ends an unfinished run as failed. */
  cancel(options: RunOptions): Promise<Result> {
    const why: Failure = { code: "E_CANCELLED", message: "the run was cancelled" };
    return this.#with(options, (run) => run.abort(why));
  }

  async #with(options: RunOptions, use: (run: Run, cwd: string) => Promise<Result>): Promise<Result> {
    checkLimit("fuel", options.fuel, Number.MAX_SAFE_INTEGER);
    checkLimit("memory", options.memory, 2 ** 31);
    const host = new Host(this.#program, options);
    const run = new Run(this.#pool, options.effects?.(host) ?? host, options);
    try {
      return await use(run, host.cwd);
    } finally {
      run.close();
    }
  }
}
