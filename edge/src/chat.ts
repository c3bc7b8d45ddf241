// Puts a slot to a chat model, and reads its reply as an answer.

import { SvmError } from "./errors.ts";
import { isObject, items, members, parse, RawJSON } from "./json.ts";
import type { Answer, Model, Schema, Slot, Tool, ToolResult, Turn, Usage } from "./types.ts";

/** This is journalled as a model's state, in the form that the Go host has too. */
export interface Message {
  assistant?: boolean;
  text?: string;
  calls?: { id: string; name: string; args: string }[];
  results?: { id: string; text: string; failed?: boolean }[];
  /** The provider's own blocks, which it wants back. */
  reasoning?: unknown[];
}

export interface Chat {
  system: string;
  messages: Message[];
  tools?: Tool[];
  /** For the server to hold the reply to. */
  schema?: Schema;
}

export interface ChatReply {
  message: Message;
  stop?: "cut off" | "refused";
  usage: Partial<Usage>;
}

/** A provider would not take a request as it was put. That is not billed, so it may be put another way. */
export class Rejected extends SvmError {}

/** Holds an answer that is not an object, since providers constrain only objects. */
const ANSWER = "answer";

export function chatModel(by: string, send: (chat: Chat, signal: AbortSignal) => Promise<ChatReply>): Model {
  return async (slot, signal) => {
    const chat = compose(slot, by);
    const { message, stop, usage } = await send(chat, signal).catch((error: unknown) => {
      if (!chat.schema || !(error instanceof Rejected) || !/response_format|schema|output_config|output format|structured output/i.test(error.message)) throw error;
      return send({ ...chat, system: withSchema(chat.system, chat.schema), schema: undefined }, signal);
    });
    if (stop === "cut off") return { by, usage, problem: "the reply was cut off at the limit on its length; give a shorter one, or do the work in parts" };
    if (stop === "refused") return { by, usage, problem: `the model refused: ${message.text ?? ""}` };
    return { by, usage, state: message, ...(message.calls?.length && slot.kind === "agent" ? readCalls(slot, message.calls) : readText(slot, message.text ?? "")) };
  };
}

export function withSchema(system: string, schema: Schema): string {
  return paragraphs(system, `Reply with only JSON that fits this schema: ${JSON.stringify(schema)}`);
}

function paragraphs(...texts: (string | undefined)[]): string {
  return texts.filter(Boolean).join("\n\n");
}

export function typesOf(schema: Schema): unknown[] {
  return [schema.type ?? []].flat();
}

function isWrapped(schema: Schema): boolean {
  return String(typesOf(schema)) !== "object";
}

function objectWith(key: string, schema: Schema): Schema {
  return { type: "object", properties: { [key]: schema }, required: [key], additionalProperties: false };
}

/** Names the tool that ends an agent's work, keeping clear of the skill's own. */
function finishName(slot: Slot): string {
  let name = "finish";
  while (slot.tools.some((tool) => tool.name === name)) name += "_";
  return name;
}

function compose(slot: Slot, by: string): Chat {
  const messages: Message[] = [{ text: slot.prompt }];
  slot.turns.forEach((turn, n) => {
    const message = said(slot, turn, n, by);
    messages.push(message, heard(slot, message, turn));
  });
  if (slot.kind !== "agent") return { system: slot.rules, messages, schema: isWrapped(slot.schema) ? objectWith(ANSWER, slot.schema) : slot.schema };
  const finish = { name: finishName(slot), description: "End, along with your last calls. {{output}} becomes what the last printed.", schema: objectWith("result", slot.schema) };
  return {
    system: paragraphs("Use as few turns as you can. Calls run in order until one fails.", slot.rules),
    messages,
    tools: [...slot.tools.filter((tool) => !tool.spare), finish],
  };
}

/** Returns an earlier answer as this model sent it, or rebuilt if another gave it. */
function said(slot: Slot, { answer }: Turn, n: number, by: string): Message {
  if (answer.by === by && isObject(answer.state) && answer.state.assistant) return answer.state;
  const moves = slot.kind === "agent" ? items(members(answer.value?.text).get("calls")).map((call) => members(call)) : [];
  if (moves.length === 0) return { assistant: true, text: answer.value?.text ?? "(no answer)" };
  return { assistant: true, calls: moves.map((call, i) => ({ id: `call_${n}_${i}`, name: String(parse(call.get("tool") ?? "")), args: call.get("args") ?? "{}" })) };
}

function heard(slot: Slot, { calls = [] }: Message, turn: Turn): Message {
  const left = [...(turn.results ?? [])];
  const results = calls.map(({ id, name }) => {
    if (name === finishName(slot)) return { id, text: "not accepted", failed: true };
    const result = left.shift();
    return { id, text: result ? resultText(result) : "not run", failed: !result?.ok };
  });
  return { results, text: paragraphs(...left.map((r) => `${r.tool} gave:\n${resultText(r)}`), turn.rejected && `That answer was not accepted: ${turn.rejected}`) };
}

function resultText({ text, stdout, stderr, code, status, ok, error }: ToolResult): string {
  const lines = [text, stdout, stderr, code && `(exit code ${code})`, status && !ok && `(status ${status})`, error && `${error.code}: ${error.message}`, error?.hint];
  return lines.filter(Boolean).map((line) => String(line).trimEnd()).join("\n") || "ok";
}

function readCalls(slot: Slot, calls: NonNullable<Message["calls"]>): Answer {
  const move: { calls?: unknown[]; result?: RawJSON } = {};
  for (const call of calls) {
    const args = call.args.trim() || "{}";
    if (!isObject(parse(args))) return { problem: `the arguments of ${call.name} are not a JSON object` };
    const result = members(args).get("result");
    if (call.name !== finishName(slot)) (move.calls ??= []).push({ tool: call.name, args: new RawJSON(args) });
    else if (result === undefined) return { problem: `${call.name} needs a result` };
    else move.result = new RawJSON(result);
  }
  return { value: move };
}

function readText({ kind, schema }: Slot, reply: string): Answer {
  const text = reply.replace(/^\s*<think>[^]*?<\/think>/, "").trim(); // local servers may leave reasoning in the text
  if (!text) return { problem: "the reply was empty" };
  const types = typesOf(schema);
  const textual = types.includes("string") || (types.length === 0 && Array.isArray(schema.enum) && typeof schema.enum[0] === "string");
  let json = jsonIn(text, !textual);
  const keys = members(json);
  const ownResult = isObject(schema.properties) && "result" in schema.properties;
  if (kind === "agent" && (keys.has("calls") || (keys.has("result") && !ownResult))) return { value: new RawJSON(json!) };
  if (kind === "ask" && keys.size === 1 && keys.has(ANSWER) && isWrapped(schema)) json = keys.get(ANSWER);
  else if (textual && (!json || (json[0] !== '"' && types.length < 2))) json = JSON.stringify(text); // the model simply said it
  if (!json) return { problem: "the reply is not JSON" };
  // No server's decoding can make a set.
  if (schema.uniqueItems && json[0] === "[") json = `[${[...new Set(items(json))]}]`;
  return { value: kind === "agent" ? { result: new RawJSON(json) } : new RawJSON(json) };
}

/** Returns the JSON that text is, fenced or not. With `search`, it also looks for an object or a list among other words. */
function jsonIn(text: string, search: boolean): string | undefined {
  const bare = text.startsWith("```") ? text.slice(text.indexOf("\n") + 1).replace(/```$/, "").trim() : text;
  const between = (open: string, close: string) => bare.slice(bare.indexOf(open), bare.lastIndexOf(close) + 1);
  const found = search ? [between("{", "}"), between("[", "]")].sort((a, b) => b.length - a.length).slice(0, 1) : [];
  return [bare, ...found].find((candidate) => parse(candidate) !== undefined);
}
