// Turns a reply to a waiting run into a journal entry.

import { type Failure, SvmError } from "./errors.ts";
import { stringify } from "./json.ts";
import { flaw } from "./limits.ts";
import type { Pending, State } from "./state.ts";
import type { Reply } from "./types.ts";

/** Either the entry to record, or why the reply changes nothing. */
export type Settlement = { pending: Pending; kind: "end" | "again"; body: object; answers?: boolean } | { refusal: Failure };

function misuse(message: string, hint: string): SvmError {
  return new SvmError("E_USAGE", message, { hint });
}

export function settle(state: State, { request: id, answer, decision }: Reply): Settlement {
  if (decision !== undefined && !["approve", "deny", "retry", "skip"].includes(decision)) {
    throw misuse("that is no decision", "give approve, deny, retry or skip");
  }
  const { request, outcome } = state.result();
  if (!request) {
    const half = state.find((pending) => pending.halfDone);
    if (half && !state.finish && !id && decision) return decide(half, decision);
    return { refusal: { code: "E_STALE", message: `the run is ${outcome}, and waits for no answer` } };
  }
  if (id && id !== request.id) {
    return { refusal: { code: "E_STALE", message: `request ${id} is not the current one, so nothing was changed`, hint: `answer request ${request.id}` } };
  }
  const why = flaw(answer);
  if (why) return { refusal: { code: "E_SLOT_INVALID", message: `the answer ${why}`, hint: `answer request ${request.id} again` } };
  const pending = state.current()!;
  const forPerson = request.kind === "confirm" || request.kind === "uncertain";
  if (forPerson && !decision) throw misuse(`request ${request.id} is for a person to decide`, "settle it with a decision");
  if (!forPerson && (decision || answer === undefined)) throw misuse(`request ${request.id} needs an answer, not a decision`, "give an answer alone");
  if (decision === "deny" || pending.uncertain || pending.hold?.prompt) return decide(pending, decision!);

  const slot = pending.slot!;
  if (!slot.schema) {
    if (decision !== "approve") throw misuse(`request ${request.id} is to be approved or denied`, "give approve or deny");
    if (answer !== undefined && stringify(answer) !== "true") throw misuse(`request ${request.id} takes no answer`, "give approve or deny alone");
    answer = true;
  } else if (decision === "retry" || decision === "skip") {
    // The question after a failed step is a menu with these choices.
    if (!Array.isArray(slot.schema.enum) || !slot.schema.enum.includes(decision)) {
      throw misuse(`request ${request.id} has no choice to ${decision}`, "approve it with an answer, or deny it");
    }
    answer = decision;
  } else if (answer === undefined) {
    return { refusal: { code: "E_SLOT_INVALID", message: `request ${request.id} needs an answer that fits ${stringify(slot.schema)}`, hint: "add an answer" } };
  }
  return { pending, kind: "end", body: slot.answered(answer), answers: true };
}

function decide(pending: Pending, decision: string): Settlement {
  const step = `step ${pending.call.step.id}`;
  const uncertain = pending.uncertain || pending.halfDone;
  if (decision === "deny") {
    return { pending, kind: "end", body: { reply: { error: { code: "E_DENIED", message: `${step} was not approved` }, by: "person" } } };
  }
  if (uncertain && decision === "skip") return { pending, kind: "end", body: { reply: { by: "person" } } };
  if (uncertain && decision !== "retry") throw misuse(`${step} may or may not have happened`, "give retry to do it again, or skip if it did happen");
  if (!uncertain && decision !== "approve") throw misuse(`${step} is to be approved or denied`, "give approve or deny");
  return { pending, kind: "again", body: { decision } };
}
