// Keeps the values of secret variables inside effects. The guest holds
// references, which become values on the way out, and what comes back is redacted.

import { base64, hex, toBytes } from "./bytes.ts";

/** One way in which a secret can appear. */
interface Form {
  name: string;
  /** 0 is the value itself. */
  index: number;
  text: string;
  /** Tools break it into lines. */
  wraps: boolean;
}

/** The encodings of a shorter secret would match by chance. */
const MIN_ENCODED = 6;
const REFERENCE = /svm_secret_(\w+?)_(\d+)_([\da-f]{12})/g;

function percent(value: string, kept: RegExp): string {
  return Array.from(toBytes(value), (byte) => {
    const c = String.fromCharCode(byte);
    return kept.test(c) ? c : `%${hex(Uint8Array.of(byte)).toUpperCase()}`;
  }).join("");
}

/** Makes a value fit any part of a URL after the host, or a form. */
export const escapeURL = (value: string) => percent(value, /[\w.~-]/);

/** Makes a value fit inside a JSON string. */
export const escapeJSON = (value: string) => JSON.stringify(value).slice(1, -1);

/** Returns a value, first as it is and then as common tools print it, in the Go host's order. */
function encodings(name: string, value: string): Form[] {
  const forms = [{ name, index: 0, text: value, wraps: false }];
  const add = (text: string, wraps = false) => {
    if (toBytes(text).length >= MIN_ENCODED && !forms.some((form) => form.text === text)) forms.push({ name, index: forms.length, text, wraps });
  };
  const bytes = toBytes(value);
  if (bytes.length < MIN_ENCODED) return forms;
  add(value.trim());
  // Inside longer text a value can start at any of three offsets in a group, and the characters at its edges depend on its neighbours.
  const shifted = [0, 1, 2].map((offset) =>
    base64(toBytes("\0".repeat(offset) + value)).slice(Math.ceil((offset * 8) / 6), Math.floor(((offset + bytes.length) * 8) / 6)),
  );
  for (const text of shifted) add(text, true);
  for (const text of shifted) add(text.replaceAll("+", "-").replaceAll("/", "_"), true);
  add(hex(bytes), true);
  add(hex(bytes).toUpperCase(), true);
  add(escapeURL(value).replaceAll("%20", "+"));
  add(percent(value, /[\w.~$&+:=@-]/));
  add(escapeURL(value));
  add(escapeJSON(value));
  add(escapeJSON(value).replace(/[<>&]/g, (c) => `\\u00${c.charCodeAt(0).toString(16)}`));
  add(escapeJSON(value).replaceAll("/", "\\/"));
  add(value.replaceAll("'", "'\\''"));
  // A key of several lines is often shown a line at a time.
  for (const line of value.split("\n").map((text) => text.trim())) {
    if (line.length >= 16 && !line.startsWith("-----")) add(line);
  }
  return forms;
}

function mark({ name, index }: Form): string {
  return index === 0 ? `[secret ${name}]` : `[secret ${name}, form ${index}]`;
}

export class Vault {
  /** The longest first. */
  readonly #forms: Form[];
  /** A reference is only good with a tag that this run was given, so text from outside cannot contain one. */
  readonly #tags = new Map<string, string[]>();

  constructor(values: Iterable<[name: string, value: string]>) {
    this.#forms = [...values].flatMap(([name, value]) => (value ? encodings(name, value) : [])).sort((a, b) => b.text.length - a.text.length);
  }

  /** Honours the references in a journalled reply, which another process or host made. */
  adopt(reply: string): void {
    for (const [, name = "", , tag = ""] of reply.matchAll(REFERENCE)) {
      const tags = this.#tags.get(name) ?? [];
      if (!tags.includes(tag)) this.#tags.set(name, [...tags, tag]);
    }
  }

  /** Returns what the guest holds in place of a variable, if it is secret. */
  reference(name: string): string | undefined {
    const form = this.#forms.find((candidate) => candidate.name === name && candidate.index === 0);
    return form && this.#referenceTo(form);
  }

  #referenceTo({ name, index }: Form): string {
    if (!this.#tags.has(name)) this.#tags.set(name, [hex(crypto.getRandomValues(new Uint8Array(6)))]);
    return `svm_secret_${name}_${index}_${this.#tags.get(name)![0]}`;
  }

  /** Replaces each reference by what `fill` makes of its secret. */
  expand(text: string, fill: (value: string, name: string, offset: number) => string): string {
    for (const [name, tags] of this.#tags) {
      text = text.replace(new RegExp(`svm_secret_${name}_(\\d+)_(?:${tags.join("|")})`, "g"), (reference, index: string, offset: number) => {
        const form = this.#forms.find((candidate) => candidate.name === name && candidate.index === Number(index));
        return form ? fill(form.text, name, offset) : reference;
      });
    }
    return text;
  }

  /** Replaces each secret by a mark that names it, and that expands to nothing. */
  redact(text: string): string {
    return this.#replace(text, mark);
  }

  /** Replaces each secret by a reference. */
  conceal(text: string): string {
    return this.#replace(text, (form) => this.#referenceTo(form));
  }

  /** Undoes `redact` for the secrets that `original` holds, so that editing a file does not destroy a secret in it. */
  restore(text: string, original: string): string {
    const redacted = this.redact(original);
    for (const form of this.#forms) {
      if (redacted.split(mark(form)).length > original.split(mark(form)).length) text = text.replaceAll(mark(form), () => form.text);
    }
    return text;
  }

  #replace(text: string, stand: (form: Form) => string): string {
    if (this.#forms.length === 0) return text;
    const starting = new Map<string | undefined, Form[]>();
    for (const form of this.#forms) starting.set(form.text[0], [...(starting.get(form.text[0]) ?? []), form]);
    let out = "";
    let copied = 0;
    for (let at = 0; at < text.length; at = Math.max(at + 1, copied)) {
      for (const form of starting.get(text[at]) ?? []) {
        const end = matchEnd(form, text, at);
        if (end < 0) continue;
        out += text.slice(copied, at) + stand(form);
        copied = end;
        break;
      }
    }
    return out + text.slice(copied);
  }
}

function matchEnd({ text: wanted, wraps }: Form, text: string, at: number): number {
  for (let matched = 0; matched < wanted.length; at++) {
    if (text[at] === wanted[matched]) matched++;
    else if (!wraps || (text[at] !== "\n" && text[at] !== "\r")) return -1;
  }
  return at;
}
