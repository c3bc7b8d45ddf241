// Models behind OpenAI's Chat Completions and Anthropic's Messages.

import { sleep } from "./attempt.ts";
import { readUpTo, toText } from "./bytes.ts";
import { chatModel, type Message, Rejected, withSchema } from "./chat.ts";
import { failureOf, quote, SvmError } from "./errors.ts";
import { isObject, items, members, parse, RawJSON, stringify } from "./json.ts";
import { closeSchema } from "./schema.ts";
import type { Model } from "./types.ts";

export interface Provider {
  /** The provider's own name for the model. */
  model: string;
  apiKey?: string;
  /** For OpenAI's API, it includes any /v1. */
  baseURL?: string;
  /** Bounds each reply. */
  maxTokens?: number;
  /** More headers for each request, as a gateway may want. */
  headers?: Record<string, string>;
}

const OPENAI_URL = "https://api.openai.com/v1";
const ANTHROPIC_URL = "https://api.anthropic.com";
/** Replies are not streamed, so the default must be one that arrives within minutes. */
const MAX_TOKENS = 8192;
const MAX_TRIES = 5;
const MAX_REPLY = 16 << 20;
const PATIENCE = 10 * 60_000;
/** A longer wait is left to whoever resumes the run. */
const MAX_RETRY_AFTER = 120_000;

/** Returns the model that svm's --model would name, with its key and address from the same variables. `caller` is no model. */
export function modelNamed(name: string, env: Readonly<Record<string, unknown>>): Model | undefined {
  if (name === "caller") return undefined;
  const [, provider, model] = /^(openai|anthropic)\/(.+)$/.exec(name) ?? [];
  if (!provider || !model) throw new SvmError("E_USAGE", `${quote(name)} is not a model`, { hint: "write caller, openai/NAME or anthropic/NAME" });
  const variable = (suffix: string) => String(env[`${provider.toUpperCase()}_${suffix}`] ?? "").trim() || undefined;
  return (provider === "openai" ? openai : anthropic)({ model, apiKey: variable("API_KEY"), baseURL: variable("BASE_URL") });
}

interface OpenAIReply {
  choices?: { finish_reason?: string; message?: { content?: unknown; refusal?: string; reasoning_details?: unknown[]; tool_calls?: OpenAICall[] } }[];
  usage?: { prompt_tokens?: number; completion_tokens?: number; prompt_tokens_details?: { cached_tokens?: number } };
}

interface OpenAICall {
  id?: string;
  function: { name: string; arguments?: unknown };
}

/** Returns a model of OpenAI, or of any server that has its API. */
export function openai(provider: Provider): Model {
  const base = (provider.baseURL ?? OPENAI_URL).replace(/\/+$/, "");
  const name = `openai/${provider.model}`;
  const headers: Record<string, string> = provider.apiKey ? { authorization: `Bearer ${provider.apiKey}` } : {};
  let bound = base === OPENAI_URL ? "max_completion_tokens" : "max_tokens";
  return chatModel(name, async ({ system, messages, tools, schema }, signal) => {
    const closed = closeSchema(schema, { allRequired: true, bounds: true });
    const send = () =>
      post(name, provider, `${base}/chat/completions`, headers, signal, {
        model: provider.model,
        messages: [...(system ? [{ role: "system", content: system }] : []), ...messages.flatMap(openAIMessages)],
        [bound]: provider.maxTokens ?? (base === OPENAI_URL ? undefined : MAX_TOKENS),
        response_format: schema && { type: "json_schema", json_schema: { name: "answer", schema: closed ?? schema, strict: closed !== undefined } },
        tools: tools?.map((tool) => ({ type: "function", function: { name: tool.name, description: tool.description, parameters: tool.schema } })),
      });
    const text = await send().catch((error: unknown) => {
      if (!(error instanceof Rejected) || !/use 'max_completion_tokens'/i.test(error.message)) throw error;
      bound = "max_completion_tokens";
      return send();
    });
    const { choices, usage } = JSON.parse(text) as OpenAIReply;
    const { message, finish_reason: reason } = choices?.[0] ?? {};
    if (!message) throw new SvmError("E_MODEL", `${name} gave a reply with no message`);
    const parts = Array.isArray(message.content) ? message.content.map((part) => (part.type === "text" ? part.text : "")) : [message.content];
    const calls = message.tool_calls?.map(({ id, function: call }, i) => ({
      id: id || `call_${i}`,
      name: call.name,
      args: typeof call.arguments === "string" ? call.arguments : stringify(call.arguments ?? {}),
    }));
    return {
      message: { assistant: true, text: [...parts, message.refusal].join(""), calls, reasoning: message.reasoning_details ?? undefined },
      stop: reason === "length" ? "cut off" : reason === "content_filter" || message.refusal ? "refused" : undefined,
      usage: { input_tokens: count(usage?.prompt_tokens), output_tokens: count(usage?.completion_tokens), cached_tokens: count(usage?.prompt_tokens_details?.cached_tokens) || undefined },
    };
  });
}

function openAIMessages({ assistant, text = "", calls = [], results = [], reasoning }: Message): object[] {
  if (assistant) {
    const sent = calls.map(({ id, name, args }) => ({ id, type: "function", function: { name, arguments: argumentsOf(args).text } }));
    return [{ role: "assistant", content: text, tool_calls: sent.length > 0 ? sent : undefined, reasoning_details: reasoning }];
  }
  const answers = results.map((result) => ({ role: "tool", tool_call_id: result.id, content: result.text }));
  return text || results.length === 0 ? [...answers, { role: "user", content: text }] : answers;
}

interface AnthropicReply {
  content?: { type: string; text?: string; id: string; name: string }[];
  stop_reason?: string;
  usage?: Record<string, number>;
}

/** Returns a model of Anthropic. */
export function anthropic(provider: Provider): Model {
  const url = `${(provider.baseURL ?? ANTHROPIC_URL).replace(/(?:\/v1)?\/*$/, "")}/v1/messages`;
  const name = `anthropic/${provider.model}`;
  const headers = { "anthropic-version": "2023-06-01", ...(provider.apiKey && { "x-api-key": provider.apiKey }) };
  const cache = { cache_control: { type: "ephemeral" } };
  return chatModel(name, async ({ system, messages, tools, schema }, signal) => {
    const closed = closeSchema(schema, { allRequired: false, bounds: false });
    if (schema && !closed) system = withSchema(system, schema);
    const turns = messages.map((message) => ({ role: message.assistant ? "assistant" : "user", content: anthropicContent(message) }));
    // Writing to the cache costs extra, so the conversation is only marked when tools make another turn likely.
    if (tools) Object.assign(turns.at(-1)!.content.at(-1)!, cache);
    const text = await post(name, provider, url, headers, signal, {
      model: provider.model,
      max_tokens: provider.maxTokens ?? MAX_TOKENS,
      system: system ? [{ type: "text", text: system, ...cache }] : undefined,
      messages: turns,
      output_config: closed && { format: { type: "json_schema", schema: closed } },
      tools: tools?.map((tool) => ({ name: tool.name, description: tool.description, input_schema: tool.schema })),
    });
    const { content, stop_reason: reason, usage } = JSON.parse(text) as AnthropicReply;
    if (!Array.isArray(content)) throw new SvmError("E_MODEL", `${name} gave a reply with no message`);
    const written = items(members(text).get("content"));
    const cached = count(usage?.cache_read_input_tokens);
    return {
      message: {
        assistant: true,
        text: content.map((block) => (block.type === "text" ? block.text : "")).join(""),
        calls: content.flatMap((block, i) => (block.type === "tool_use" ? [{ id: block.id, name: block.name, args: members(written[i]).get("input") ?? "{}" }] : [])),
        reasoning: content.filter((block) => block.type === "thinking" || block.type === "redacted_thinking"),
      },
      stop: reason === "max_tokens" || reason === "model_context_window_exceeded" ? "cut off" : reason === "refusal" ? "refused" : undefined,
      usage: {
        input_tokens: count(usage?.input_tokens) + cached + count(usage?.cache_creation_input_tokens),
        output_tokens: count(usage?.output_tokens),
        cached_tokens: cached || undefined,
      },
    };
  });
}

function anthropicContent({ text = "", calls = [], results = [], reasoning = [] }: Message): object[] {
  const said = text.trim() ? text : calls.length + results.length === 0 && "(empty)"; // the API refuses a blank message
  return [
    ...(reasoning as object[]),
    ...results.map((result) => ({ type: "tool_result", tool_use_id: result.id, content: result.text, is_error: result.failed === true })),
    ...(said ? [{ type: "text", text: said }] : []),
    ...calls.map(({ id, name, args }) => ({ type: "tool_use", id, name, input: argumentsOf(args) })),
  ];
}

/** Returns a call's arguments as servers will take them back. */
function argumentsOf(args: string): RawJSON {
  return new RawJSON(isObject(parse(args)) ? args : "{}");
}

function count(tokens: unknown): number {
  return Math.trunc(Number(tokens)) || 0;
}

/** Sends a request until it gets a JSON object, or a failure that will not pass. */
async function post(name: string, provider: Provider, url: string, headers: Record<string, string>, signal: AbortSignal, request: object): Promise<string> {
  // A byte that is not UTF-8 is held as a lone surrogate, which providers refuse.
  const body = stringify(request).replace(/\\(?:ud[89a-f][\da-f]{2}|.)/g, (escape) => (escape.length > 2 ? "\ufffd" : escape));
  const init = { method: "POST", body, headers: { "content-type": "application/json", ...headers, ...provider.headers } };
  for (let tries = 1; ; tries++) {
    let response: Response | undefined;
    let problem;
    try {
      // A redirect would carry the key and the prompt to a host that the user did not name.
      response = await fetch(url, { ...init, redirect: "manual", signal: AbortSignal.any([signal, AbortSignal.timeout(PATIENCE)]) });
      const text = toText((await readUpTo(response.body, MAX_REPLY)) ?? new Uint8Array());
      const reply = parse(text) as { error?: { message?: unknown } } | undefined;
      if (response.ok && isObject(reply) && !reply.error) return text;
      problem = `status ${response.status}: ${reply?.error?.message ?? text}`;
    } catch (error) {
      signal.throwIfAborted();
      problem = failureOf(error instanceof Error && error.cause ? error.cause : error, "").message;
    }
    const { apiKey = "" } = provider;
    const message = `${name} failed: ${(apiKey.length >= 8 ? problem.replaceAll(apiKey, "[the key]") : problem).slice(0, 500)}`;
    const status = response?.status ?? 503;
    if (status === 400 || status === 422) throw new Rejected("E_MODEL", message);
    const passing = status === 408 || status === 429 || status >= 500;
    const asked = parseFloat(response?.headers.get("retry-after") ?? "") * 1000;
    const wait = asked >= 0 ? asked : 2 ** (tries - 1) * (750 + Math.random() * 250);
    if (!passing || tries === MAX_TRIES || wait > MAX_RETRY_AFTER) {
      const hint = status === 401 || status === 403 ? "check the API key, and go on with the run" : "go on with the run when that is put right";
      throw new SvmError("E_MODEL", message, { hint, fault: status === 429 ? "rate_limit" : passing ? "network" : undefined });
    }
    await sleep(wait, signal);
  }
}
