// A slot's first call describes it. Each later one says only what became of the
// last answer, so the host keeps the conversation.

import { damaged } from "./errors.ts";
import { isObject, items, members, RawJSON } from "./json.ts";
import { isListOf, isText } from "./program.ts";
import type { Call, Request, Schema, Slot, Tool, ToolResult, Turn, Usage } from "./types.ts";

/** The body of an end entry. */
export interface End {
  reply: Record<string, unknown>;
  usage?: Partial<Usage>;
  state?: unknown;
  preset?: boolean;
}

export const GUIDANCE: End = { reply: { by: "caller", guidance: true } };

export class Conversation {
  readonly kind: Slot["kind"];
  /** Set if the run may end as guidance here, and `always` if it must. */
  readonly guidance: string;
  /** Only a plain confirm has none. */
  readonly schema?: Schema;
  readonly turns: Turn[] = [];
  /** The last answer did not fit its type, so its request stands. */
  invalid = false;
  rejected = "";
  #request = "";
  readonly #step: string;
  readonly #rules: string;
  readonly #prompt: string;
  readonly #tools: Tool[] = [];
  /** The tools but for the one that asks a person. */
  readonly #unaided: Tool[] = [];

  constructor({ args, step, import: name }: Call, usable: (name: string) => boolean) {
    this.kind = name.slice("svm:model.".length) as Slot["kind"];
    this.guidance = String(args.guidance ?? "");
    this.schema = isObject(args.schema) ? args.schema : undefined;
    this.#step = step.id;
    this.#rules = String(args.rules ?? "");
    this.#prompt = String(args.prompt ?? "");
    if (!isListOf(args.tools ?? [], (tool) => isObject(tool) && isText(tool.name) && isText(tool.import))) throw damaged("a slot's tools are malformed");
    for (const { import: needed, name, description, schema, spare } of (args.tools ?? []) as (Tool & { import: string })[]) {
      if (!usable(needed)) continue;
      const tool = { name, description, schema, ...(spare && { spare }) };
      this.#tools.push(tool);
      if (needed !== "svm:model.confirm") this.#unaided.push(tool);
    }
  }

  /** Takes in a call's news. */
  hear({ args }: Call): void {
    if (!isListOf(args.results ?? [], isObject)) throw damaged("a slot's results are malformed");
    this.#request = String(args.request);
    this.rejected = String(args.rejected ?? "");
    this.invalid = args.invalid === true;
    const last = this.turns.at(-1);
    if (last) Object.assign(last, { results: args.results ?? [], rejected: this.rejected });
  }

  /** Returns the slot as a model is given it. */
  slot(key: string, unattended?: boolean): Slot {
    const tools = unattended ? this.#unaided : this.#tools;
    return { kind: this.kind, step: this.#step, key, rules: this.#rules, prompt: this.#prompt, schema: this.schema ?? {}, tools, turns: [...this.turns] };
  }

  /** Returns the slot as a caller is given it, who can ask its user itself. */
  request(): Request {
    const { rejected } = this;
    const prompt = `${this.#rules}\n\n${this.#prompt}`.trim() + (rejected && `\n\nThe last answer was not accepted: ${rejected}`);
    const acted = this.turns.filter((turn) => turn.results?.length);
    const history = acted.slice(0, -1).flatMap(callLines);
    return {
      id: this.#request, kind: this.kind, step: this.#step, prompt, schema: this.schema ?? {}, tools: this.#unaided,
      results: acted.at(-1)?.results ?? [],
      ...(history.length > 0 && { history }),
      ...(this.turns.length > 0 && { turn: this.turns.length }),
      ...(rejected && { rejected }),
    };
  }

  /** Returns the end of a call that the caller, or a person, answers. */
  answered(value: unknown): End {
    if (this.kind === "confirm") return { reply: { value, by: "person" } };
    return { reply: { value, by: "caller" }, usage: { model_calls: 1, input_tokens: 0, output_tokens: 0 } };
  }

  /** Returns the end of a call that the run's input answers. An agent's answer may be its bare result. */
  preset(json: string): End {
    const keys = [...members(json).keys()];
    const whole = this.kind !== "agent" || (keys.length > 0 && keys.every((key) => key === "calls" || key === "result"));
    const value = new RawJSON(json);
    return { ...this.answered(whole ? value : { result: value }), preset: true };
  }
}

function callLines({ answer, results = [] }: Turn): string[] {
  const calls = items(members(answer.value?.text).get("calls"));
  return results.slice(0, calls.length).map((result: ToolResult, i) => {
    const args = Array.from((members(calls[i]).get("args") ?? "").slice(0, 320)).slice(0, 160).join("");
    return `${result.tool} ${args}${result.ok ? "" : " (failed)"}`;
  });
}

/** Says what an effect does, for a person who must decide about it. */
export function describe({ import: name, args, argsJSON, step }: Call): string {
  switch (name) {
    case "svm:fs.write":
      return `write to ${args.path}`;
    case "svm:net.fetch":
      return `${args.method} ${args.url}`;
    case "svm:mcp.call":
      return `${args.server}.${args.tool} ${members(argsJSON).get("args")}`;
    default:
      return step.summary;
  }
}
