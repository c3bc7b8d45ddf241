// Keeps out of a run the values that are JSON, but that the guest cannot read.

import { closingQuote, stringify } from "./json.ts";

/** It leaves room for what goes around a value, within the 1000 levels that the guest reads. */
const MAX_DEPTH = 500;
const TOO_DEEP = `is nested more than ${MAX_DEPTH} levels deep`;

/** Says why a value cannot go into a run, if it cannot. */
export function flaw(value: unknown): string | undefined {
  let text;
  try {
    text = stringify(value);
  } catch (error) {
    if (error instanceof RangeError) return TOO_DEEP; // for the stack
    throw error;
  }
  const tokens = /["[\]{}]|\d[\d.eE+-]*/g;
  for (let depth = 0, token; (token = tokens.exec(text)?.[0]); ) {
    if (token === '"') tokens.lastIndex = closingQuote(text, tokens.lastIndex - 1) + 1;
    else if (token === "[" || token === "{") depth++;
    else if (token === "]" || token === "}") depth--;
    else if (Number(token) === Infinity) return "has a number that is too large";
    if (depth > MAX_DEPTH) return TOO_DEEP;
  }
  return undefined;
}
