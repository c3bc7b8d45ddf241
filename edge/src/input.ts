// Checks the names and the limits of a new run's input. The guest checks the values' types.

import { quote, SvmError } from "./errors.ts";
import { isObject } from "./json.ts";
import { flaw } from "./limits.ts";
import { isListOf, isText, type Manifest, type Operation } from "./program.ts";
import type { Input } from "./types.ts";

const list = (names: string[]) => names.join(", ") || "none";

/** Returns the operation that the input names. */
export function checkInput(manifest: Manifest, input: Input): Operation {
  const { entry: name = "", inputs = {}, task = "", arguments: words = [], answers = {}, approve = [] } = input;
  demand(isText(name), "entry must be a string");
  demand(isText(task), "task must be a string");
  demand(isObject(inputs), "inputs must be an object");
  demand(isListOf(words, isText), "arguments must be a list of strings");
  demand(isListOf(approve, isText), "approve must be a list of step ids");
  demand(isObject(answers) && Object.values(answers).every(Array.isArray), "answers must hold a list for each step");
  const entry = manifest.entries.find((candidate) => candidate.name === name);
  if (!entry) {
    const names = manifest.entries.map((candidate) => candidate.name).filter(Boolean);
    throw new SvmError("E_USAGE", `${manifest.name} has ${name ? `no entry ${quote(name)}` : "several entries"}`, {
      hint: names.length > 0 ? `set entry to one of: ${list(names)}` : "leave out entry",
    });
  }
  const known = Object.keys(entry.inputs ?? {});
  const stray = Object.keys(inputs).find((key) => !known.includes(key));
  if (stray !== undefined) throw new SvmError("E_INPUT", `${manifest.name} has no input ${quote(stray)}`, { hint: `its inputs are: ${list(known)}` });
  checkSteps(manifest, Object.keys(answers), "ask, agent or confirm", ["ask", "agent", "confirm"]);
  checkSteps(manifest, approve, "confirm", ["confirm"]);
  for (const [key, value] of Object.entries(inputs)) checkValue(`input ${key}`, value);
  for (const [step, values] of Object.entries(answers)) for (const value of values) checkValue(`the answer to ${step}`, value);
  return entry;
}

function checkValue(what: string, value: unknown): void {
  const why = flaw(value);
  if (why) throw new SvmError("E_INPUT", `${what} ${why}`, { hint: "correct it, or pass a large value in a file that the skill reads" });
}

function demand(fits: boolean, rule: string): void {
  if (!fits) throw new SvmError("E_INPUT", rule);
}

function checkSteps(manifest: Manifest, ids: string[], what: string, kinds: string[]): void {
  for (const id of ids) {
    const known = manifest.steps.filter((step) => kinds.includes(step.kind)).map((step) => step.id);
    if (!known.includes(id)) throw new SvmError("E_USAGE", `${manifest.name} has no ${what} step ${quote(id)}`, { hint: known.length > 0 ? `name one of: ${list(known)}` : "it has none, so leave this out" });
  }
}
