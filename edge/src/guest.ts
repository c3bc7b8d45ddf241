// A running program, as the journal sees it: pure calls are answered here, and
// a fault becomes the program's result.

import { damaged, type Failure } from "./errors.ts";
import { Fault, type Instance, type Limits, type Submitted } from "./instance.ts";
import { isObject, members, parse, raw, type RawJSON } from "./json.ts";
import { locate, type Program } from "./program.ts";
import { answerPure } from "./pure.ts";

/** The body of a journal's last entry. */
export interface Finish {
  outcome: "done" | "guidance" | "failed";
  output?: RawJSON;
  error?: Failure;
  visits?: unknown;
  /** The host ended the run, not the guest. */
  aborted?: boolean;
}

export class Guest {
  /** The calls that are not yet journalled. */
  calls: Submitted[] = [];
  result?: Finish;
  readonly #program: Program;
  readonly #instance: Instance;
  readonly #signal?: AbortSignal;

  constructor(program: Program, instance: Instance, signal?: AbortSignal) {
    this.#program = program;
    this.#instance = instance;
    this.#signal = signal;
  }

  start(input: string, limits: Limits): Promise<void> {
    return this.#advance(() => this.#instance.start(input, limits));
  }

  /** Hands over one reply and runs until every task waits again, so that the order of replies alone fixes the run. */
  deliver(id: number, reply: string): Promise<void> {
    return this.#advance(() => this.#instance.deliver(id, reply));
  }

  async #advance(first: () => void): Promise<void> {
    try {
      first();
      for (let again = true; again; ) {
        const { calls, result } = await this.#instance.run(this.#signal);
        if (result !== undefined) return this.#end(this.#read(result));
        again = false;
        for (const call of calls) {
          const reply = answerPure(this.#program, call.import, call.payload);
          if (reply === undefined) this.calls.push(call);
          else this.#instance.deliver(call.id, reply);
          again ||= reply !== undefined;
        }
      }
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      const step = error.frames.map((name) => /^_(?:.*_)?(\d+)$/.exec(name)).find(Boolean);
      this.#end({ outcome: "failed", error: locate(describe(error), this.#program.step(step && Number(step[1]))) });
    }
  }

  #end(result: Finish): void {
    this.calls = [];
    this.result = result;
  }

  #read(text: string): Finish {
    const result = parse(text);
    if (!isObject(result)) throw damaged("its result has no outcome");
    const { outcome, error, visits } = result;
    const output = raw(members(text).get("output"));
    if (isObject(error)) {
      const [code = "", message = "", hint, fault] = [error.code, error.message, error.hint, error.fault].map((v) => (v ? String(v) : undefined));
      return { outcome: "failed", output, error: locate({ code, message, hint, fault }, this.#program.step(error.step)), visits };
    }
    if (outcome !== "done" && outcome !== "guidance") throw damaged("its result has no outcome");
    return { outcome, output, visits };
  }
}

function describe({ kind, message }: Fault): Failure {
  const code = "E_LIMIT";
  switch (kind) {
    case "fuel":
      return { code, message: "the step computed for too long and ran out of fuel", hint: "look for a loop that does not end, or move heavy work into a run step" };
    case "memory":
      return { code, message: "the step needs more memory than a run may have", hint: "build smaller values, or move heavy work into a run step" };
    case "depth":
      return { code, message: "the program's calls or values nest too deeply", hint: "look for a value that contains itself, or one nested too deeply" };
    default:
      return { code: "E_MODULE", message, hint: "build the module again from its skill" };
  }
}
