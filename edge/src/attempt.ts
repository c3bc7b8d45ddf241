// Performs one call, and decides whether its outcome goes to the guest or holds the run.

import { blocks, type Failure, failureOf, SvmError } from "./errors.ts";
import { flaw } from "./limits.ts";
import { locate } from "./program.ts";
import { describe, type End, GUIDANCE } from "./slots.ts";
import type { Hold, Pending } from "./state.ts";
import { Approval, type Effects, type Sitting } from "./types.ts";

/** It has neither an end nor a hold if the call was cut short. */
export interface Outcome {
  pending: Pending;
  end?: End;
  hold?: Hold;
}

/** The time that an effect gets when its step sets none. */
const DEFAULT_TIMEOUT = 5 * 60_000;
/** Timers fire at once beyond this. */
const LONGEST_TIMER = 2 ** 31 - 1;

export async function attempt(pending: Pending, effects: Effects, sitting: Sitting, stop: AbortSignal): Promise<Outcome> {
  const { call, slot } = pending;
  const began = Date.now();
  const limit = pending.timeout || (slot ? 0 : DEFAULT_TIMEOUT);
  let late: SvmError | undefined;
  const timeUp = () => (late = new SvmError("E_LIMIT", slot ? "the model did not answer in time" : `the step ran past its time limit of ${limit / 1000}s`, {
    hint: slot ? "raise the step's timeout" : "give it a longer timeout in the plan",
    fault: "timeout",
  }));
  let end: End | undefined;
  try {
    end = await within(call.import === "svm:pure.sleep" ? 0 : limit, timeUp, stop, (signal) => dispatch(pending, effects, sitting, signal));
    if (!end) return slot?.guidance ? { pending, end: GUIDANCE } : { pending, hold: {} };
  } catch (error) {
    if (stop.aborted) return { pending };
    if (error instanceof Approval) return { pending, hold: { prompt: error.message || describe(call) || `step ${call.step.id}` } };
    const { begun, ...failure } = failureOf(late ?? error, slot ? "E_MODEL" : "E_STEP_FAILED");
    if (holds(pending, failure, late !== undefined)) {
      return { pending, hold: { error: locate(begun && !call.idempotent ? halfDone(failure) : failure, call.step) } };
    }
    end = { reply: { error: { ...failure, step: undefined } } }; // the guest knows steps by index, and fills this in
  }
  return { pending, end: { ...end, reply: { ...end.reply, ms: Date.now() - began || undefined } } };
}

/** Ends with the work, or as soon as its time is up or it is stopped, even if the work ignores its signal. */
async function within<T>(limit: number, timeUp: () => Error, stop: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  stop.throwIfAborted();
  const controller = new AbortController();
  const { signal } = controller;
  const ended = new Promise<never>((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
  const onStop = () => controller.abort(stop.reason);
  const timer = limit ? setTimeout(() => controller.abort(timeUp()), Math.min(limit, LONGEST_TIMER)) : undefined;
  stop.addEventListener("abort", onStop);
  try {
    return await Promise.race([ended, work(signal)]);
  } finally {
    clearTimeout(timer);
    stop.removeEventListener("abort", onStop);
  }
}

export function sleep(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const timer = setTimeout(resolve, Math.min(ms, LONGEST_TIMER));
    signal.addEventListener("abort", () => (clearTimeout(timer), reject(signal.reason)));
  });
}

/** Returns undefined for a slot that the model leaves to the caller. */
async function dispatch({ call, slot, linked }: Pending, effects: Effects, sitting: Sitting, signal: AbortSignal): Promise<End | undefined> {
  if (slot) {
    const answer = await sitting.model?.(slot.slot(call.key, sitting.unattended), signal);
    if (!answer) return undefined;
    // Slips of type are free for a caller and a person, and a model must not loop on that.
    const by = !answer.by || answer.by === "caller" || answer.by === "person" ? "model" : answer.by;
    const why = answer.value === undefined ? "is not JSON" : flaw(answer.value);
    const problem = answer.problem || (why && `the answer ${why}`);
    const usage = { model_calls: 1, input_tokens: 0, output_tokens: 0, ...answer.usage };
    return { reply: { value: why ? undefined : answer.value, by, problem }, usage, state: flaw(answer.state) ? undefined : answer.state };
  }
  if (call.import === "svm:pure.sleep") {
    await sleep(Number(call.args.ms), signal);
    return { reply: {} };
  }
  // The module says which import it called, so that is no proof of a grant.
  if (!effects.offers(call.import)) {
    await effects.refuse?.(call, signal);
    throw new SvmError("E_CAP_MISSING", `step ${call.step.id} needs ${call.import}, which is not granted`);
  }
  if (!linked) {
    throw new SvmError("E_CAP_MISSING", `step ${call.step.id} needs ${call.import}, which the module was built without`, {
      hint: "build it again with that grant in --caps; the run can then go on",
    });
  }
  return { reply: { value: (await effects.perform(call, signal)) ?? null } };
}

/** Reports whether a failure stops the run at this call. Any other goes to the guest. */
function holds({ call, slot, handles }: Pending, { code, fault = "" }: Failure, late: boolean): boolean {
  if (code === "E_STORE" || code === "E_RUN_BUSY") return true; // the skill has no part in these
  if (handles.includes(fault)) return false;
  if (slot) return fault !== "conflict" && !late;
  return blocks(code) && !call.byModel;
}

function halfDone(failure: Failure): Failure {
  return {
    ...failure,
    begun: true,
    message: `${failure.message}; the step had begun, and what it did so far stays done`,
    hint: `${failure.hint ? `${failure.hint}; ` : ""}only a decision goes on from here: retry performs the step again from its start, and skip takes it as done`,
  };
}
