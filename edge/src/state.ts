// Where a run stands. It changes only by apply, one journal entry at a time, so
// a run that is replayed and one that is live cannot differ.

import { damaged, diverged, type Failure, interrupted, SvmError } from "./errors.ts";
import { type Finish, Guest } from "./guest.ts";
import type { Instance, Limits, Submitted } from "./instance.ts";
import type { Unsealed } from "./journal.ts";
import { isObject, items, members, parse, raw } from "./json.ts";
import type { Pool } from "./pool.ts";
import { isListOf, isText, needsGrant, type Program } from "./program.ts";
import { Conversation, describe } from "./slots.ts";
import type { Call, Effects, Request, Result, Usage } from "./types.ts";

export const JOURNAL_VERSION = 1;
export const DEFAULT_LIMITS: Limits = { fuel: 200_000_000, memory: 256 << 20 };

/** With an error the call was refused, and with a prompt it needs approval. With neither it is a slot that waits. */
export interface Hold {
  error?: Failure;
  prompt?: string;
  reason?: Failure;
}

/** A call without a result. */
export class Pending {
  readonly call: Call;
  readonly linked: boolean;
  readonly timeout: number;
  /** The fault classes that the plan deals with here. */
  readonly handles: string[];
  slot?: Conversation;
  /** Absent while the call is being performed, or was when its process died. */
  hold?: Hold;
  tries = 0;
  /** What this sitting has done about it. */
  stage?: "fresh" | "running" | "stopped";

  constructor(program: Program, { id, import: name, payload, linked }: Submitted) {
    const sent = parse(payload);
    if (!isObject(sent) || !isObject(sent.args) || !isListOf(sent.caps ?? [], (caps) => isListOf(caps, isText)) || !isListOf(sent.handles ?? [], isText)) {
      throw damaged(`its call to ${name} is malformed`);
    }
    this.call = {
      id, import: name, key: String(sent.key), step: program.step(sent.step),
      args: sent.args, argsJSON: members(payload).get("args")!, caps: (sent.caps ?? []) as string[][],
      byModel: sent.by_model === true, idempotent: sent.idempotent === true || !needsGrant(name), approved: false,
    };
    this.linked = linked;
    this.timeout = Math.max(Number(sent.timeout_ms), 0) || 0;
    this.handles = (sent.handles ?? []) as string[];
  }

  /** It may or may not have happened, and is not safe to repeat. */
  get uncertain(): boolean {
    return !this.hold && this.stage !== "fresh" && this.stage !== "running" && !this.call.idempotent;
  }

  /** It was refused after it had begun, and is not safe to repeat. */
  get halfDone(): boolean {
    return this.hold?.error?.begun === true;
  }

  /** It needs an answer or a decision. */
  get waits(): boolean {
    return this.uncertain || (this.hold !== undefined && !this.hold.error);
  }
}

/** A begin entry holds the guest's own bytes, so a replay compares it as text. */
export function beginText(call: Submitted): string {
  return `{"import":"${call.import}","call":${call.payload}}`;
}

export class State {
  readonly program: Program;
  readonly effects: Effects;
  guest?: Guest;
  finish?: Finish;
  /** The calls that have begun and not ended, the oldest first. */
  readonly open = new Map<number, Pending>();
  #input = "";
  readonly #usage: Usage = { model_calls: 0, input_tokens: 0, output_tokens: 0 };
  readonly #slots = new Map<unknown, Conversation>();
  readonly #presetsUsed = new Map<string, number>();
  readonly #options: Partial<Limits> & { signal?: AbortSignal };
  readonly #pool: Pool;
  #instance?: Instance;

  constructor(pool: Pool, effects: Effects, options: Partial<Limits> & { signal?: AbortSignal }) {
    this.program = pool.program;
    this.#pool = pool;
    this.effects = effects;
    this.#options = options;
  }

  close(): void {
    if (this.#instance) this.#pool.release(this.#instance);
    this.#instance = undefined;
  }

  #instantiate(memory: number): Instance {
    return (this.#instance ??= this.#pool.take((name) => !needsGrant(name) || this.effects.offers(name), memory));
  }

  identify(memory: number): Promise<string> {
    return this.program.id(() => this.#instantiate(memory).bytecode());
  }

  async apply(entry: Unsealed): Promise<void> {
    const { seq, kind } = entry;
    if (this.finish) throw diverged(seq, "the run had already finished");
    if ((kind === "start") !== (seq === 0)) throw diverged(seq, "a journal has one start, at its beginning");
    if (kind === "begin") return this.#begin(entry);
    const body = parse(entry.body);
    if (!isObject(body)) throw diverged(seq, "its body is not an object");
    if (kind === "start") return this.#start(entry, body);
    if (kind === "finish") return this.#finished(entry, body);
    const pending = this.open.get(entry.call ?? 0);
    if (!pending) throw diverged(seq, `call ${entry.call} is not open`);
    if (kind === "end") return this.#end(pending, entry, body);
    if (kind === "hold") {
      if (!pending.slot && !body.error && !body.prompt) throw diverged(seq, "it holds a call for no reason");
      pending.hold = body;
    } else if (kind === "again") {
      pending.hold = undefined;
      pending.tries++;
      pending.call.approved ||= body.decision === "approve";
    } else {
      throw diverged(seq, `this host does not know entries of kind ${JSON.stringify(kind)}`);
    }
  }

  async #start(entry: Unsealed, body: Record<string, unknown>): Promise<void> {
    if (body.version !== JOURNAL_VERSION) {
      throw new SvmError("E_STORE", `the journal has format ${body.version}, and this host reads format ${JOURNAL_VERSION}`, { hint: "upgrade the host" });
    }
    const { input } = body;
    if (!isObject(input)) throw diverged(0, "it has no input");
    // A journal may come from elsewhere, so it cannot raise this host's limits.
    const limit = (name: keyof Limits) => {
      const asked = Math.floor(Number(input[name]));
      return Math.min(asked > 0 ? asked : DEFAULT_LIMITS[name], this.#options[name] ?? DEFAULT_LIMITS[name]);
    };
    if (body.program !== (await this.identify(limit("memory")))) throw diverged(0, "it belongs to another program");
    await this.startGuest(members(entry.body).get("input")!, { fuel: limit("fuel"), memory: limit("memory") });
  }

  /** Is what applying a start entry comes to. */
  startGuest(input: string, limits: Limits): Promise<void> {
    this.#input = input;
    this.guest = new Guest(this.program, this.#instantiate(limits.memory), this.#options.signal);
    return this.guest.start(input, limits);
  }

  #begin(entry: Unsealed): void {
    const submitted = this.guest!.calls.shift();
    if (!submitted) throw diverged(entry.seq, "the program makes no call here");
    if (submitted.id !== entry.call || beginText(submitted) !== entry.body) throw diverged(entry.seq, "the program makes another call here");
    if (this.open.has(submitted.id)) throw damaged("it gave two calls one id");
    const pending = new Pending(this.program, submitted);
    const { call } = pending;
    if (call.import.startsWith("svm:model.")) {
      const usable = (name: string) => !needsGrant(name) || (this.effects.offers(name) && this.program.linked.includes(name));
      pending.slot = this.#slots.get(call.args.slot) ?? new Conversation(call, usable);
      this.#slots.set(call.args.slot, pending.slot);
      pending.slot.hear(call);
      // The request is still unanswered.
      if (pending.slot.invalid && pending.slot.turns.at(-1)?.answer.by === "caller") this.#usage.model_calls--;
    }
    this.open.set(call.id, pending);
  }

  #end({ call, slot }: Pending, entry: Unsealed, body: Record<string, unknown>): Promise<void> {
    const reply = members(entry.body).get("reply");
    if (reply === undefined || !isObject(body.reply)) throw diverged(entry.seq, "it has no reply");
    this.open.delete(call.id);
    if (slot) {
      const usage = (isObject(body.usage) ? body.usage : {}) as Partial<Usage>;
      for (const key of ["model_calls", "input_tokens", "output_tokens", "cached_tokens", "cost"] as const) {
        if (typeof usage[key] === "number") this.#usage[key] = (this.#usage[key] ?? 0) + usage[key];
      }
      if (body.preset) this.#presetsUsed.set(call.step.id, (this.#presetsUsed.get(call.step.id) ?? 0) + 1);
      const { problem, by } = body.reply as { problem?: string; by?: string };
      slot.turns.push({ answer: { value: raw(members(reply).get("value")), problem, by, usage, state: body.state } });
    }
    this.effects.recall?.(call, reply);
    return this.guest!.deliver(call.id, reply);
  }

  #finished(entry: Unsealed, body: Record<string, unknown>): void {
    const output = raw(members(entry.body).get("output"));
    const { result } = this.guest!;
    if (!body.aborted && (!result || result.outcome !== body.outcome || (result.output?.text ?? "null") !== (output?.text ?? "null"))) {
      throw diverged(entry.seq, "the program ends otherwise");
    }
    this.finish = { outcome: body.aborted ? "failed" : result!.outcome, output, error: body.error as Failure | undefined };
  }

  /** Returns the next answer that the input has for a step, as JSON. */
  presetAnswer(step: string): string | undefined {
    return items(members(members(this.#input).get("answers")).get(step))[this.#presetsUsed.get(step) ?? 0];
  }

  approvedInAdvance(step: string): boolean {
    return items(members(this.#input).get("approve")).some((id) => JSON.parse(id) === step);
  }

  /** Returns the oldest open call that passes a test. */
  find(test: (pending: Pending) => unknown): Pending | undefined {
    for (const pending of this.open.values()) if (test(pending)) return pending;
    return undefined;
  }

  /** Returns the call whose request is shown. One whose answer did not fit stands, though its new call is the youngest. */
  current(): Pending | undefined {
    return this.finish ? undefined : (this.find((p) => p.waits && p.slot?.invalid) ?? this.find((p) => p.waits));
  }

  /** Describes a run in which nothing is being performed. */
  result(): Result {
    const outputJSON = this.finish?.output?.text ?? "null";
    const result: Result = { outcome: "blocked", output: JSON.parse(outputJSON), outputJSON, usage: { ...this.#usage } };
    const waiting = this.current();
    let error;
    if (this.finish) {
      result.outcome = this.finish.outcome;
      error = this.finish.error;
    } else if (waiting) {
      result.outcome = "waiting";
      result.request = requestOf(waiting);
      error = waiting.hold?.reason;
    } else {
      error = (this.find((p) => p.halfDone) ?? this.find((p) => p.hold))?.hold?.error ?? interrupted().failure;
    }
    return error ? { ...result, error } : result;
  }
}

function requestOf({ call, hold, slot, tries, uncertain }: Pending): Request {
  const plain = { step: call.step.id, schema: {}, tools: [], results: [] };
  if (uncertain) {
    const prompt = `svm stopped while this was under way, so it may or may not have happened:\n${describe(call)}\nRetry it, or skip it if it did.`;
    return { id: `u${call.id}.${tries}`, kind: "uncertain", prompt, ...plain };
  }
  return hold?.prompt ? { id: `a${call.id}.${tries}`, kind: "confirm", prompt: hold.prompt, ...plain } : slot!.request();
}
