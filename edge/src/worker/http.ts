// Reads requests and words responses.

import { type Bytes, readUpTo, utf8 } from "../bytes.ts";
import { type Failure, failureOf, quote, SvmError } from "../errors.ts";
import { isObject, items, members, parse, raw, RawJSON, stringify } from "../json.ts";
import type { Input, Result } from "../types.ts";

/** The worker's bindings: these, and the variables that the grants name. */
export interface Env {
  RUNS: { idFromName(name: string): unknown; get(id: unknown): { fetch(request: Request): Promise<Response> } };
  /** Opens every route or, if there is an approver's token, those that decide nothing. */
  SVM_TOKEN?: string;
  SVM_APPROVER_TOKEN?: string;
  SVM_MODEL?: string;
  [variable: string]: unknown;
}

const MAX_BODY = 16 << 20;

const STATUSES: Record<string, number> = {
  E_USAGE: 400, E_INPUT: 400, E_STALE: 409, E_RUN_BUSY: 409, E_CONFLICT: 409, E_LIMIT: 413, E_REPLAY_DIVERGED: 422, E_SLOT_INVALID: 422,
};

export function json(value: unknown, status = 200): Response {
  return new Response(stringify(value), { status, headers: { "content-type": "application/json" } });
}

export function refuse(status: number, code: string, message: string, hint?: string): Response {
  return json({ error: { code, message, hint } }, status);
}

export function failed(error: unknown): Response {
  const failure: Failure = failureOf(error, "E_INTERNAL");
  return json({ error: failure }, STATUSES[failure.code] ?? 500);
}

/** A failed run is a good response. A reply that changed nothing is not. */
export function report(run: string | null, { outcome, outputJSON, request, error, usage }: Result): Response {
  const unheeded = error?.code === "E_STALE" || (error?.code === "E_SLOT_INVALID" && outcome === "waiting");
  return json({ run, outcome, output: new RawJSON(outputJSON), request, error, usage }, unheeded ? STATUSES[error.code] : 200);
}

/** Returns the parts of a request's path. Its URL is already in normal form, so it need not be parsed again. */
export function routeOf({ url }: Request): string[] {
  return url.split("?", 1)[0]!.split("/").slice(3);
}

export async function readBytes(request: Request): Promise<Bytes> {
  // Reading a body whole is much the quicker, and safe where its length is known.
  const small = Number(request.headers.get("content-length") ?? Infinity) <= MAX_BODY;
  const bytes = small ? new Uint8Array(await request.arrayBuffer()) : await readUpTo(request.body, MAX_BODY);
  if (!bytes) throw new SvmError("E_LIMIT", "the request is larger than the limit of 16 MB");
  return bytes;
}

export async function readText(request: Request): Promise<string> {
  const text = utf8(await readBytes(request));
  if (text === undefined) throw new SvmError("E_USAGE", "the request is not UTF-8");
  return text.replace(/^\ufeff/, "");
}

/** A request's JSON object, whose members can be had as values or exactly as they were written. */
export class Body {
  readonly values: Record<string, unknown>;
  readonly #written: Map<string, string>;

  constructor(text: string, known: string[]) {
    const values = parse(text.trim() || "{}");
    if (!isObject(values)) throw new SvmError("E_USAGE", "the request is not a JSON object", { hint: `it may have: ${known.join(", ")}` });
    const stray = Object.keys(values).find((key) => !known.includes(key));
    if (stray !== undefined) throw new SvmError("E_USAGE", `the request has no field ${quote(stray)}`, { hint: `it may have: ${known.join(", ")}` });
    this.values = values;
    this.#written = members(text);
  }

  exact(name: string): RawJSON | undefined {
    return raw(this.#written.get(name));
  }

  /** Returns an object with `read` applied to the text of each member. Anything else is left for the run to refuse. */
  each(name: string, read: (text: string) => unknown): unknown {
    if (!isObject(this.values[name])) return this.values[name] ?? undefined;
    const object = this.values[name];
    members(this.#written.get(name)).forEach((text, key) => (object[key] = read(text)));
    return object;
  }
}

/** What a request to start a run says. */
export interface Start {
  input: Input;
  run?: string;
  files: Record<string, string>;
  unattended: boolean;
}

export function readStart(text: string): Start {
  const body = new Body(text, ["entry", "inputs", "task", "arguments", "answers", "approve", "files", "run", "unattended"]);
  const value = (name: string) => body.values[name] ?? undefined;
  const run = value("run");
  const files = value("files") ?? {};
  const unattended = value("unattended") ?? false;
  if (!isObject(files) || !Object.values(files).every((file) => typeof file === "string")) throw new SvmError("E_INPUT", "files must hold a string for each path");
  if (typeof unattended !== "boolean") throw new SvmError("E_INPUT", "unattended must be true or false");
  const input = {
    entry: value("entry"), task: value("task"), arguments: value("arguments"), approve: value("approve"),
    inputs: body.each("inputs", raw),
    answers: body.each("answers", (list) => (list[0] === "[" ? items(list).map(raw) : list)),
  };
  return { input: input as Input, run: run === undefined ? run : runID(run), files: files as Record<string, string>, unattended };
}

export function runID(name: unknown): string {
  if (typeof name === "string" && /^[A-Za-z\d][\w.-]{0,127}$/.test(name)) return name;
  throw new SvmError("E_USAGE", "that cannot name a run", { hint: "use up to 128 letters, digits, dots, hyphens and underscores" });
}
