// The Durable Object that keeps one run. Only the worker's routes can reach it,
// and they have checked the token.

import { sha256, toBytes } from "../bytes.ts";
import { failureOf, SvmError } from "../errors.ts";
import { DEFAULT_CWD } from "../files.ts";
import { type Entry, type Journal, MemoryJournal } from "../journal.ts";
import { parse } from "../json.ts";
import { absolute, short, within } from "../paths.ts";
import type { RunOptions } from "../skill.ts";
import type { Input, Reply, Result } from "../types.ts";
import { Body, type Env, failed, json, readBytes, readStart, readText, refuse, report, routeOf } from "./http.ts";
import type { Service } from "./service.ts";
import { type ObjectStorage, RunStorage } from "./storage.ts";

export interface ObjectState {
  storage: ObjectStorage;
}

/** What the worker gives an object when a run turns out to need one. */
export interface Handover {
  /** The request that started the run. */
  start: string;
  entries: Entry[];
  files: [path: string, text: string][];
  /** False if the run has gone as far as it can. */
  proceed: boolean;
}

export class RunObject {
  readonly #service: Service;
  readonly #storage: RunStorage;
  readonly #env: Env;
  /** The sitting that is under way. */
  #sitting?: { stop: AbortController; ended: Promise<unknown> };
  /** Each is called once, when the journal has grown or is gone. */
  readonly #watchers = new Set<() => void>();

  constructor(service: Service, state: ObjectState, env: Env) {
    this.#service = service;
    this.#storage = new RunStorage(state.storage);
    this.#env = env;
  }

  async fetch(request: Request): Promise<Response> {
    const [, run = "", action = "", ...rest] = routeOf(request);
    const route = `${request.method} ${action}`;
    try {
      if (route === "POST start") return await this.#start(run, await request.json());
      if (route === "PUT journal") return await this.#import(run, await readText(request));
      // The body is read first, since the run may change while it arrives.
      const bytes = route === "PUT files" ? await readBytes(request) : undefined;
      const text = request.method === "POST" ? await readText(request) : "";
      if (!this.#storage.exists()) return refuse(404, "E_USAGE", `there is no run ${run}`, "a run that ends at once is only kept if its request names it");
      switch (route) {
        case "GET ":
          return this.#sitting ? json({ run, outcome: "running" }) : report(run, await this.#service.skill.replay(this.#options()));
        case "GET events":
          return this.#events(request.headers.get("last-event-id") ?? new URL(request.url).searchParams.get("after"));
        case "GET journal":
          return json([...this.#storage.entries()]);
        case "POST resume":
          return report(run, await this.#proceed());
        case "POST answer":
          return report(run, await this.#proceed({ reply: replyOf(new Body(text, ["request", "answer"])) }));
        case "POST approve":
          return report(run, await this.#proceed({ reply: replyOf(new Body(text, ["request", "answer", "decision"]), "approve") }));
        case "POST cancel":
          await this.#interrupt();
          return report(run, await this.#alone(() => this.#service.skill.cancel(this.#options())));
        case "DELETE ":
          await this.#interrupt();
          await this.#alone(() => this.#storage.remove());
          return new Response(null, { status: 204 });
        default:
          return this.#file(rest.join("/"), bytes);
      }
    } catch (error) {
      return failed(error);
    }
  }

  #options(): RunOptions {
    const journal: Journal = {
      entries: () => this.#storage.entries(),
      append: (entries, durable) => this.#storage.append(entries, durable).then(() => this.#notify()),
    };
    return { ...this.#service.options(this.#env), journal, files: this.#storage };
  }

  /** Does work that no other request may overlap. */
  async #alone<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    if (this.#sitting) throw new SvmError("E_RUN_BUSY", "another request is working on this run", { hint: "watch the run, and try again when it stops" });
    const stop = new AbortController();
    const ended = work(stop.signal).finally(() => {
      this.#sitting = undefined;
      this.#notify();
    });
    this.#sitting = { stop, ended };
    return ended;
  }

  async #interrupt(): Promise<void> {
    this.#sitting?.stop.abort();
    await Promise.allSettled([this.#sitting?.ended]);
  }

  #proceed(given: Input & { reply?: Reply } = {}): Promise<Result> {
    return this.#alone((signal) => this.#run(given, signal));
  }

  async #run(given: Input & { reply?: Reply }, signal: AbortSignal): Promise<Result> {
    const options = this.#options();
    try {
      return await this.#service.skill.run({ ...options, ...given, unattended: this.#storage.about().unattended, signal });
    } catch (error) {
      if (!signal.aborted) throw error;
      return this.#service.skill.replay(options);
    } finally {
      // A start that was refused leaves its name free.
      if (this.#storage.entries().next().done) await this.#storage.remove();
    }
  }

  /** Repeating the request that started a run goes on with it. */
  async #start(run: string, { start: text, entries, files, proceed }: Handover): Promise<Response> {
    const { input, unattended } = readStart(text);
    const start = await sha256(toBytes(text));
    const result = await this.#alone(async (signal) => {
      if (!this.#storage.exists()) this.#storage.create({ start, unattended }, entries, files);
      else if (this.#storage.about().start !== start) throw taken(run);
      return proceed ? this.#run(input, signal) : undefined;
    });
    return result ? report(run, result) : new Response(null, { status: 204 });
  }

  /** Takes a journal that is new here, or that goes on from the one that is here. It performs nothing. */
  async #import(run: string, text: string): Promise<Response> {
    const entries = parse(text) as Entry[];
    if (!Array.isArray(entries) || entries.length === 0) throw new SvmError("E_USAGE", "a journal is a JSON list of entries");
    const result = await this.#alone(async () => {
      const replayed = await this.#service.skill.replay({ ...this.#options(), journal: new MemoryJournal(entries) });
      if (!this.#storage.exists()) this.#storage.create({}, [], []);
      const known = [...this.#storage.entries()];
      if (known.some((entry) => entry.hash !== entries[entry.seq]?.hash)) throw taken(run);
      await this.#storage.append(entries.slice(known.length), true);
      return replayed;
    });
    return report(run, result);
  }

  #file(name: string, data?: Uint8Array): Response {
    if (!name && !data) return json(this.#storage.paths().map((path) => short(path, DEFAULT_CWD)));
    try {
      const path = absolute(decodeURIComponent(name), DEFAULT_CWD);
      if (within(DEFAULT_CWD, path)) throw new Error("it is a folder");
      if (data) {
        this.#storage.write(path, data, false);
        return new Response(null, { status: 204 });
      }
      const found = this.#storage.read(path);
      // What a skill wrote must not be taken for a page of this origin.
      const headers = { "content-type": "application/octet-stream", "x-content-type-options": "nosniff" };
      return found ? new Response(found, { headers }) : refuse(404, "E_ENV_PATH_MISSING", "the run has no such file");
    } catch (error) {
      throw new SvmError("E_USAGE", `that cannot name a file: ${failureOf(error, "").message}`);
    }
  }

  /** Streams the journal as server-sent events, until the run finishes. */
  #events(after: string | null): Response {
    if (after !== null && !/^\d+$/.test(after)) throw new SvmError("E_USAGE", "after must be an entry's seq");
    let next = after === null ? 0 : Number(after) + 1;
    let wake: () => void;
    const at = (seq: number) => this.#storage.entries(seq).next().value as Entry | undefined;
    const stream = new ReadableStream({
      pull: async (controller) => {
        while (this.#storage.exists()) {
          const entry = at(next);
          if (entry) return controller.enqueue(toBytes(`id: ${next++}\nevent: ${entry.kind}\ndata: ${JSON.stringify(entry)}\n\n`));
          if (next > 0 && (at(next - 1)?.kind ?? "finish") === "finish") break;
          await new Promise<void>((resume) => this.#watchers.add((wake = resume)));
        }
        controller.close();
      },
      cancel: () => void this.#watchers.delete(wake),
    });
    return new Response(stream, { headers: { "content-type": "text/event-stream", "cache-control": "no-store" } });
  }

  #notify(): void {
    for (const wake of this.#watchers) wake();
    this.#watchers.clear();
  }
}

function taken(run: string): SvmError {
  return new SvmError("E_CONFLICT", `another run is named ${run}`, { hint: "choose another name, or delete that run" });
}

function replyOf(body: Body, decision?: Reply["decision"]): Reply {
  const { request } = body.values;
  return { request: request === undefined || request === null ? undefined : String(request), answer: body.exact("answer"), decision: (body.values.decision as Reply["decision"]) ?? decision };
}
