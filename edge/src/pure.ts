// Answers the calls whose results follow from their arguments and the module.

import { RE2JS } from "re2js";
import { MAX_CONTENT, toBytes, toText, utf8 } from "./bytes.ts";
import { failureOf } from "./errors.ts";
import { isObject, parse } from "./json.ts";
import type { Program } from "./program.ts";

/** Returns the reply to a pure call, or undefined for any other. */
export function answerPure(program: Program, name: string, payload: string): string | undefined {
  if (name !== "svm:pure.file" && name !== "svm:pure.regexp") return undefined;
  const parsed = parse(payload);
  const args = isObject(parsed) ? parsed : {};
  return JSON.stringify(name === "svm:pure.file" ? file(program, args) : match(args));
}

function file(program: Program, { path, start, end }: Record<string, unknown>): unknown {
  if (!path) return { files: [...program.files.keys()], sections: program.manifest.sections ?? [] };
  const data = program.files.get(String(path))?.data ?? new Uint8Array();
  if (typeof end !== "number" && (data.length > MAX_CONTENT || utf8(data) === undefined)) {
    return "(this file is binary or very large; scripts can use it from the skill's folder)";
  }
  return toText(data.subarray(Math.max(Number(start), 0), typeof end === "number" ? Math.max(end, 0) : undefined));
}

// Compiling costs more than most matches, and a skill has few patterns.
const MAX_PATTERNS = 32;
const patterns = new Map<string, RE2JS>();

function compile(pattern: string): RE2JS {
  let compiled = patterns.get(pattern);
  if (!compiled) {
    if (/\p{Surrogate}/u.test(pattern)) throw new Error("error parsing regexp: invalid UTF-8");
    if (patterns.size === MAX_PATTERNS) patterns.clear();
    patterns.set(pattern, (compiled = RE2JS.compile(pattern)));
  }
  return compiled;
}

function match({ pattern = "", text = "", max = 0 }: Record<string, unknown>): unknown {
  try {
    return { value: compile(String(pattern)).re2().findAllUTF8SubmatchIndex(toBytes(String(text)), Number(max))?.map((m) => Array.from(m)) ?? [] };
  } catch (error) {
    return { error: { ...failureOf(error, "E_STEP_FAILED"), hint: "patterns have RE2's syntax, without look-around or back references" } };
  }
}
