// What passes between a run and the program that embeds it.

import type { Failure } from "./errors.ts";
import type { Limits } from "./instance.ts";
import type { Journal } from "./journal.ts";
import type { RawJSON } from "./json.ts";
import type { Step } from "./program.ts";

/** What a run starts from. A run that goes on takes it from its journal. Any value may be a bigint or {@link RawJSON}. */
export interface Input {
  entry?: string;
  inputs?: Record<string, unknown>;
  task?: string;
  arguments?: string[];
  /** Settles a step's requests without waiting: one answer for each time that it is asked. */
  answers?: Record<string, unknown[]>;
  /** The confirm steps that are approved in advance. */
  approve?: string[];
}

/** Settles a {@link Request}. An ask or agent takes an answer. A confirm or uncertain request takes a decision, and an answer if it has a schema. */
export interface Reply {
  /** If given, it must be the current request's id. */
  request?: string;
  answer?: unknown;
  decision?: "approve" | "deny" | "retry" | "skip";
}

/** One sitting of a run: from its start, or from where its journal ends, until it finishes or has to stop. */
export interface Sitting extends Input, Partial<Limits> {
  /** Fills ask and agent slots. Without one, the run waits for its caller. */
  model?: Model;
  /** Without one, a run that stops cannot go on. */
  journal?: Journal;
  reply?: Reply;
  /** Turns guidance and waiting into failures. */
  unattended?: boolean;
  /** Interrupts the run, which can go on later. */
  signal?: AbortSignal;
}

export interface Usage {
  model_calls: number;
  /** Cached ones included. */
  input_tokens: number;
  output_tokens: number;
  cached_tokens?: number;
  cost?: number;
}

/** How a sitting ended. A run that is waiting or blocked can go on. */
export interface Result {
  outcome: "done" | "guidance" | "waiting" | "blocked" | "failed";
  output: unknown;
  /** The output as the program wrote it, with every digit of its numbers. */
  outputJSON: string;
  request?: Request;
  /** Set if the run failed or is blocked, or still waits because the reply was stale or invalid. */
  error?: Failure;
  /** Of the whole run. */
  usage: Usage;
}

/** What a waiting run needs. */
export interface Request {
  id: string;
  kind: "ask" | "agent" | "confirm" | "uncertain";
  step: string;
  prompt: string;
  schema: Schema;
  tools: Tool[];
  /** Of the last answer's calls. */
  results: ToolResult[];
  /** One line for each call before those. */
  history?: string[];
  turn?: number;
  rejected?: string;
}

/** A JSON Schema. */
export type Schema = Record<string, unknown>;

export interface Tool {
  name: string;
  description: string;
  schema: Schema;
  /** It can be called but is unlikely to be needed, so a model need not be told of it. */
  spare?: boolean;
}

export interface ToolResult {
  tool: string;
  ok: boolean;
  text?: string;
  stdout?: string;
  stderr?: string;
  code?: number;
  status?: number;
  error?: Failure;
}

/** One request to a model, with all that it has said in this slot so far. */
export interface Slot {
  kind: "ask" | "agent" | "confirm";
  step: string;
  /** Step path, iteration and attempt, which tell apart the slots of one step. */
  key: string;
  /** The same for every slot of the skill. */
  rules: string;
  prompt: string;
  /** Of the answer, or of an agent's result. */
  schema: Schema;
  /** The granted ones only. */
  tools: Tool[];
  turns: Turn[];
}

export interface Turn {
  answer: Answer & { value?: RawJSON };
  results?: ToolResult[];
  /** Why the answer was not accepted. */
  rejected?: string;
}

export interface Answer {
  /** For an ask, the answer itself. For an agent, `{calls: [{tool, args}]}`, `{result}` or both. */
  value?: unknown;
  /** In place of a value, why the reply could not be read. */
  problem?: string;
  /** The model's name. */
  by?: string;
  usage?: Partial<Usage>;
  /** Whatever the model needs to continue its conversation. It is journalled, and handed back in later turns. */
  state?: unknown;
}

/**
 * Fills a slot, or returns undefined to leave it to the caller. It need not check its answer: the
 * guest does, and asks again. If it throws, the run is blocked and can go on later.
 */
export type Model = (slot: Slot, signal: AbortSignal) => Promise<Answer | undefined> | Answer | undefined;

/** One request from the guest to the host. */
export interface Call {
  id: number;
  import: string;
  /** Step path, iteration and attempt. */
  key: string;
  step: Step;
  /** By import, as docs/abi.md lists them. They come from the module, so check them. */
  args: Record<string, unknown>;
  /** The same as JSON, with every digit of its numbers. */
  argsJSON: string;
  /** The call must fit each of these lists of grants, as well as the run's. */
  caps: string[][];
  byModel: boolean;
  idempotent: boolean;
  /** A person agreed to it after an {@link Approval}. */
  approved: boolean;
}

/** The world as a run sees it. */
export interface Effects {
  /** Reports whether an import, such as `svm:fs.read`, is granted at all. */
  offers(name: string): boolean;
  /** Does a call. An SvmError with the code of a refusal blocks the run, an {@link Approval} makes it wait, and any other error fails the step. */
  perform(call: Call, signal: AbortSignal): Promise<unknown> | unknown;
  /** Throws the refusal of a call to an import that is not offered, naming the grant that it needs. */
  refuse?(call: Call, signal: AbortSignal): Promise<unknown>;
  /** Hears each journalled reply, in a replay too. */
  recall?(call: Call, reply: string): void;
}

/** Thrown by an effect to ask a person first. If they agree, the call is performed again with `approved` set. */
export class Approval extends Error {
  override name = "Approval";
}
