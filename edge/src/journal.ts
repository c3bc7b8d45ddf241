import { sha256, toBytes } from "./bytes.ts";
import { diverged, failureOf, thrown } from "./errors.ts";
import { isObject } from "./json.ts";

/** One record of a {@link Journal}, in the form that the Go host has too. Store it exactly as it is. */
export interface Entry {
  seq: number;
  kind: string;
  call?: number;
  /** Microseconds since 1970. */
  time: number;
  /** JSON, by kind. */
  body: string;
  /** The SHA-256 of this entry and of the hash before it. */
  hash: string;
}

/** Stores the entries of one run. Only one call of `run` may use it at a time. */
export interface Journal {
  /** Gives what has been appended, in order. */
  entries(): Iterable<Entry> | AsyncIterable<Entry>;
  /** Adds entries, all or none. With `durable` they must outlive a power cut, because an effect that cannot be repeated comes next. */
  append(entries: Entry[], durable: boolean): void | Promise<void>;
}

/** A journal in a list. As JSON it is the same as Go's vm.MemoryJournal. */
export class MemoryJournal implements Journal {
  readonly #entries: Entry[];

  constructor(entries: Iterable<Entry> = []) {
    this.#entries = [...entries];
  }

  entries(): Entry[] {
    return [...this.#entries];
  }

  append(entries: Entry[]): void {
    for (const entry of entries) this.#entries.push(entry);
  }

  toJSON(): Entry[] {
    return this.entries();
  }
}

export type Unsealed = Omit<Entry, "hash">;

function digest(previous: string, e: Unsealed): Promise<string> {
  return sha256(toBytes(`${previous} ${e.seq} ${e.kind} ${e.call ?? 0} ${e.time}\n${e.body}`));
}

/** Gives the entries that follow the hash `previous` their own. */
async function seal(entries: Unsealed[], previous = ""): Promise<Entry[]> {
  const sealed = [];
  for (const entry of entries) sealed.push({ ...entry, hash: (previous = await digest(previous, entry)) });
  return sealed;
}

function isEntry(e: unknown): boolean {
  return isObject(e) && typeof e.kind === "string" && typeof e.body === "string" && Number.isInteger(e.time) && Number.isInteger(e.call ?? 0);
}

/** The end of a journal's hash chain, and the entries not yet stored. */
export class Chain {
  /** An effect that cannot be repeated waits for the next save. */
  durable = false;
  readonly #journal?: Journal;
  #next = 0;
  #hash = "";
  readonly #unsaved: Unsealed[] = [];

  constructor(journal?: Journal) {
    this.#journal = journal;
  }

  /** Yields the stored entries, checking that each follows from the last. */
  async *read(): AsyncGenerator<Entry> {
    try {
      for await (const entry of this.#journal?.entries() ?? []) {
        if (!isEntry(entry) || entry.seq !== this.#next || entry.hash !== (await digest(this.#hash, entry))) {
          throw diverged(this.#next, "it was changed, dropped or moved");
        }
        this.#next++;
        this.#hash = entry.hash;
        yield entry;
      }
    } catch (error) {
      throw thrown(failureOf(error, "E_STORE"));
    }
  }

  add(kind: string, call: number, body: string): Unsealed {
    const entry = { seq: this.#next++, kind, call: call || undefined, time: Date.now() * 1000, body };
    if (this.#journal) this.#unsaved.push(entry);
    return entry;
  }

  async save(): Promise<void> {
    const { durable } = this;
    this.durable = false;
    if (this.#unsaved.length === 0) return;
    const entries = await seal(this.#unsaved.splice(0), this.#hash);
    this.#hash = entries.at(-1)!.hash;
    try {
      await this.#journal!.append(entries, durable);
    } catch (error) {
      throw thrown(failureOf(error, "E_STORE"));
    }
  }
}
