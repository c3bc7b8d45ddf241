// JSON.parse rounds 64-bit integers, turns 1.0 into 1 and reorders keys that
// look like numbers. The guest can tell, so its values pass through as text.

/** A value in JSON that is passed on exactly as it is written. */
export class RawJSON {
  readonly text: string;

  /** Throws a SyntaxError unless `text` is JSON. */
  constructor(text: string) {
    JSON.parse(text);
    this.text = /\s/.test(text) ? compact(text) : text;
  }
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Returns the value of a text, or undefined if it is not JSON. */
export function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Is JSON.stringify, but also takes {@link RawJSON} and bigints. */
export function stringify(value: unknown): string {
  if (typeof value !== "object") return typeof value === "bigint" ? String(value) : (JSON.stringify(value) ?? "null");
  if (value instanceof RawJSON) return value.text;
  if (Array.isArray(value)) return `[${value.map(stringify).join(",")}]`;
  if (!isObject(value) || typeof value.toJSON === "function") return JSON.stringify(value) ?? "null";
  let text = "";
  for (const key of Object.keys(value)) {
    const member = value[key];
    if (member !== undefined) text += `${text && ","}${JSON.stringify(key)}:${stringify(member)}`;
  }
  return `{${text}}`;
}

export function raw(text: string | undefined): RawJSON | undefined {
  return text === undefined ? undefined : new RawJSON(text);
}

/** Returns the text of each member of an object, which must be valid JSON. Any other value has none. */
export function members(text = ""): Map<string, string> {
  const parts = split(text, "{");
  const found = new Map<string, string>();
  for (let i = 0; i < parts.length; i += 2) found.set(parts[i]!.includes("\\") ? JSON.parse(parts[i]!) : parts[i]!.slice(1, -1), parts[i + 1]!);
  return found;
}

/** Returns the text of each item of a list, which must be valid JSON. Any other value has none. */
export function items(text = ""): string[] {
  return split(text, "[");
}

function split(text: string, opener: string): string[] {
  text = text.trim();
  if (text[0] !== opener) return [];
  const parts: string[] = [];
  let start = 1;
  for (let at = 1, depth = 0; at < text.length - 1; at++) {
    const c = text[at];
    if (c === '"') at = closingQuote(text, at);
    else if (c === "{" || c === "[") depth++;
    else if (c === "}" || c === "]") depth--;
    else if (depth === 0 && (c === "," || c === ":")) {
      parts.push(text.slice(start, at).trim());
      start = at + 1;
    }
  }
  const last = text.slice(start, -1).trim();
  if (last) parts.push(last);
  return parts;
}

/** Returns the index of the quote that ends the string which opens at `at`. */
export function closingQuote(text: string, at: number): number {
  for (at++; at < text.length && text[at] !== '"'; at++) {
    if (text[at] === "\\") at++;
  }
  return at;
}

function compact(text: string): string {
  let out = "";
  let start = 0;
  for (let at = 0; at < text.length; at++) {
    if (text[at] === '"') at = closingQuote(text, at);
    else if (text.charCodeAt(at) <= 32) {
      out += text.slice(start, at);
      start = at + 1;
    }
  }
  return out + text.slice(start);
}
