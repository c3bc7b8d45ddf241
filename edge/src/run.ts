// The run loop: journals the guest's calls, performs them, and delivers their results.

import { attempt, type Outcome } from "./attempt.ts";
import { diverged, type Failure, interrupted } from "./errors.ts";
import { checkInput } from "./input.ts";
import { Chain } from "./journal.ts";
import { stringify } from "./json.ts";
import type { Pool } from "./pool.ts";
import { locate } from "./program.ts";
import { settle } from "./settle.ts";
import { type End, GUIDANCE } from "./slots.ts";
import { beginText, DEFAULT_LIMITS, JOURNAL_VERSION, type Pending, State } from "./state.ts";
import type { Effects, Result, Sitting } from "./types.ts";

/** Where a new run is told that it is. */
export interface Place {
  cwd: string;
  skill_dir: string;
}

export class Run {
  readonly #state: State;
  readonly #chain: Chain;
  readonly #sitting: Sitting;
  #running = 0;
  readonly #outcomes: Outcome[] = [];
  #wake?: () => void;
  #stop?: AbortController;
  /** A caller's answer was delivered in this sitting. */
  #replied = false;

  constructor(pool: Pool, effects: Effects, sitting: Sitting) {
    this.#state = new State(pool, effects, sitting);
    this.#chain = new Chain(sitting.journal);
    this.#sitting = sitting;
  }

  close(): void {
    this.#state.close();
  }

  async replay(): Promise<Result> {
    await this.#catchUp();
    return this.#state.result();
  }

  async abort(why: Failure): Promise<Result> {
    await this.#catchUp();
    if (this.#state.guest && !this.#state.finish) await this.#abort(why);
    await this.#chain.save();
    return this.#state.result();
  }

  async proceed(place: Place): Promise<Result> {
    const state = this.#state;
    await this.#catchUp();
    const refusal = state.guest ? undefined : await this.#admit(place);
    if (refusal) return { ...state.result(), error: refusal };
    if (this.#sitting.reply) {
      const settled = settle(state, this.#sitting.reply);
      if ("refusal" in settled) return { ...state.result(), error: settled.refusal };
      if (settled.kind === "again") settled.pending.stage = "fresh";
      this.#replied = settled.answers ?? false;
      await this.#record(settled.kind, settled.pending.call.id, stringify(settled.body));
    }
    const { signal } = this.#sitting;
    const stop = () => this.#stop?.abort();
    signal?.addEventListener("abort", stop);
    try {
      await this.#loop();
    } finally {
      stop(); // what is cut short here stays uncertain
      signal?.removeEventListener("abort", stop);
    }
    return this.#conclude();
  }

  async #catchUp(): Promise<void> {
    if (!this.#sitting.journal) return;
    for await (const entry of this.#chain.read()) {
      try {
        await this.#state.apply(entry);
      } catch (error) {
        throw error instanceof TypeError ? diverged(entry.seq, "a member of its body has the wrong type") : error;
      }
    }
  }

  /** Adds an entry to the state and the journal. Entries are saved together, just before an effect starts or the sitting waits. */
  async #record(kind: string, call: number, body: string): Promise<void> {
    try {
      await this.#state.apply(this.#chain.add(kind, call, body));
    } catch (error) {
      if (kind === "end") await this.#chain.save(); // the effect has happened, even if the guest was stopped before it heard
      throw error;
    }
  }

  #abort(error: Failure): Promise<void> {
    return this.#record("finish", 0, stringify({ outcome: "failed", error, aborted: true }));
  }

  /** Starts a new run, unless every path of it needs an import that is not offered. */
  async #admit(place: Place): Promise<Failure | undefined> {
    const { program, effects } = this.#state;
    const wants = checkInput(program.manifest, this.#sitting).wants ?? [];
    const lacking = wants.filter((want) => want.required && !effects.offers(want.import));
    if (lacking.length > 0) {
      const caps = [...new Set(lacking.map((want) => want.cap))];
      return { code: "E_CAP_MISSING", message: `the skill cannot run without ${caps}`, hint: `add ${caps} to the caps`, caps };
    }
    // The limits are journalled, so that a later release's defaults cannot change a replay.
    const { entry, inputs, task, arguments: words, answers, approve, fuel = DEFAULT_LIMITS.fuel, memory = DEFAULT_LIMITS.memory } = this.#sitting;
    const input = { entry, inputs, task, arguments: words, cwd: place.cwd, skill_dir: place.skill_dir, answers, approve, fuel, memory };
    const text = stringify(input);
    this.#chain.add("start", 0, this.#sitting.journal ? `{"version":${JOURNAL_VERSION},"program":"${await this.#state.identify(memory)}","input":${text}}` : "");
    await this.#state.startGuest(text, { fuel, memory });
    return undefined;
  }

  /** Performs calls until the guest ends or every open call is held. */
  async #loop(): Promise<void> {
    const state = this.#state;
    const { signal } = this.#sitting;
    while (!state.finish) {
      if (state.guest!.result) {
        state.finish = state.guest!.result;
        this.#chain.add("finish", 0, this.#sitting.journal ? stringify(state.finish) : "");
        return;
      }
      const ready = signal?.aborted ? [] : await this.#prepare();
      if (state.guest!.result) continue;
      if (ready.length === 0 && this.#running === 0) break;
      await this.#chain.save();
      for (const pending of ready) this.#launch(pending);
      if (this.#outcomes.length === 0) await new Promise<void>((wake) => (this.#wake = wake));
      const { pending, end, hold } = this.#outcomes.shift()!;
      this.#running--;
      pending.stage = "stopped";
      if (end || hold) await this.#record(end ? "end" : "hold", pending.call.id, stringify(end ?? hold));
    }
    if (!state.finish && signal?.aborted) {
      await this.#chain.save();
      throw interrupted();
    }
  }

  #launch(pending: Pending): void {
    this.#stop ??= new AbortController();
    if (this.#sitting.signal?.aborted) this.#stop.abort();
    this.#running++;
    void attempt(pending, this.#state.effects, this.#sitting, this.#stop.signal).then((outcome) => {
      this.#outcomes.push(outcome);
      this.#wake?.();
    });
  }

  /** Journals the guest's new calls, settles those that need no effect, and returns those to perform. */
  async #prepare(): Promise<Pending[]> {
    const state = this.#state;
    const guest = state.guest!;
    do {
      for (let call; (call = guest.calls[0]); ) {
        await this.#record("begin", call.id, beginText(call));
        state.open.get(call.id)!.stage = "fresh";
      }
    } while ((await this.#settleSlot()) && !guest.result);
    const ready = [];
    for (const pending of guest.result ? [] : state.open.values()) {
      const { stage, call } = pending;
      const decided = !pending.hold && stage === "fresh";
      if (stage === "running" || stage === "stopped" || pending.halfDone || (!decided && pending.waits && !this.#modelFills(pending))) continue;
      if (!decided) await this.#record("again", call.id, "{}");
      pending.stage = "running";
      this.#chain.durable ||= !call.idempotent;
      ready.push(pending);
    }
    return ready;
  }

  #modelFills({ slot, hold, call }: Pending): boolean {
    return slot !== undefined && slot.kind !== "confirm" && this.#sitting.model !== undefined && (!hold?.prompt || call.approved);
  }

  /** Deals with the slots that no model is asked about. Reports whether it gave the guest an answer, after which there may be new calls. */
  async #settleSlot(): Promise<boolean> {
    const { model } = this.#sitting;
    for (const pending of this.#state.open.values()) {
      const { slot, stage, call } = pending;
      if (!slot || stage === "running" || stage === "stopped" || pending.waits) continue;
      const preset = this.#preset(pending);
      const end = preset ?? (slot.guidance === "always" || (slot.guidance && !model) ? GUIDANCE : undefined);
      if (end) {
        this.#replied ||= preset !== undefined;
        await this.#record("end", call.id, stringify(end));
        return true;
      }
      if (slot.kind === "confirm" || !model) {
        pending.stage = "stopped";
        await this.#record("hold", call.id, "{}");
      }
    }
    return false;
  }

  /** Returns the end of a slot that the run's input settles in advance. */
  #preset({ slot, call: { step } }: Pending): End | undefined {
    // A step's answers are not for the question that follows its failure.
    if (step.kind !== slot!.kind) return undefined;
    if (!slot!.schema) return this.#state.approvedInAdvance(step.id) ? slot!.answered(true) : undefined;
    const answer = this.#state.presetAnswer(step.id);
    return answer === undefined ? undefined : slot!.preset(answer);
  }

  async #conclude(): Promise<Result> {
    const state = this.#state;
    const { unattended } = this.#sitting;
    let result = state.result();
    const { request } = result;
    const waiting = state.current();
    if (request && waiting?.slot?.invalid && this.#replied) {
      result.error = locate({ code: "E_SLOT_INVALID", message: waiting.slot.rejected, hint: `answer request ${request.id} again` }, waiting.call.step);
    }
    if (unattended && request && waiting) {
      const message = `the run is unattended, and step ${request.step} waits for an answer (${request.kind})`;
      const hint = "settle it in advance with answers or approve, or give a model";
      await this.#abort(result.error ?? locate({ code: "E_UNATTENDED", message, hint }, waiting.call.step));
      result = state.result();
    }
    if (unattended && result.outcome === "guidance") {
      const error = { code: "E_UNATTENDED", message: "the run is unattended, and this skill only gives guidance", hint: "give it a task and a model" };
      result = { ...result, outcome: "failed", output: null, outputJSON: "null", error };
    }
    await this.#chain.save();
    return result;
  }
}
