// One run's journal and files, in its Durable Object's SQLite database.

import { concat, toBytes, toText } from "../bytes.ts";
import { SvmError } from "../errors.ts";
import { checkPlace, type FileStore } from "../files.ts";
import type { Entry, Journal } from "../journal.ts";

/** The part of a Durable Object's storage that is used here. */
export interface ObjectStorage {
  sql: { exec<Row>(query: string, ...values: unknown[]): { toArray(): Row[] } };
  transactionSync(work: () => void): void;
  sync(): Promise<void>;
  deleteAll(): Promise<void>;
}

const VERSION = 1;
/** A row holds at most 2 MB, so each value is stored in pieces. */
const PIECE = 1 << 20;

type Kind = "meta" | "entry" | "file";

export class RunStorage implements Journal, FileStore {
  readonly #storage: ObjectStorage;

  constructor(storage: ObjectStorage) {
    this.#storage = storage;
  }

  /** Asking makes no table, so a request about an unknown run stores nothing. */
  exists(): boolean {
    if (this.#query("SELECT 1 FROM sqlite_master WHERE name = 'pieces'").length === 0) return false;
    if (this.#meta().version !== VERSION) throw new SvmError("E_STORE", "the run is stored in a format that this worker does not read", { hint: "upgrade the worker" });
    return true;
  }

  /** `start` is a hash of the request that started the run. */
  create(about: { start?: string; unattended?: boolean }, entries: Entry[], files: [path: string, text: string][]): void {
    this.#storage.transactionSync(() => {
      this.#query("CREATE TABLE pieces (kind TEXT, name, piece INTEGER, data BLOB, PRIMARY KEY (kind, name, piece))");
      this.#add("meta", "", toBytes(JSON.stringify({ version: VERSION, ...about })));
      for (const entry of entries) this.#addEntry(entry);
      for (const [path, text] of files) this.#add("file", path, toBytes(text));
    });
  }

  about(): { start?: string; unattended?: boolean } {
    return this.#meta();
  }

  remove(): Promise<void> {
    return this.#storage.deleteAll();
  }

  *entries(from = 0): Generator<Entry> {
    for (let data; (data = this.#get("entry", from)); from++) yield JSON.parse(toText(data));
  }

  async append(entries: Entry[], durable: boolean): Promise<void> {
    this.#storage.transactionSync(() => entries.forEach((entry) => this.#addEntry(entry)));
    if (durable) await this.#storage.sync();
  }

  paths(): string[] {
    return this.#query<{ name: string }>("SELECT name FROM pieces WHERE kind = 'file' AND piece = 0 ORDER BY name").map((row) => row.name);
  }

  read(path: string, limit = Number.MAX_SAFE_INTEGER): Uint8Array<ArrayBuffer> | undefined {
    return this.#get("file", path, Math.ceil(limit / PIECE));
  }

  write(path: string, data: Uint8Array, append: boolean): void {
    const [last] = this.#query<{ piece: number; data: ArrayBuffer }>("SELECT piece, data FROM pieces WHERE kind = 'file' AND name = ? ORDER BY piece DESC LIMIT 1", path);
    if (!last) checkPlace(path, this.paths());
    // Appending rewrites the last piece, so that all but the last stay full.
    const kept = append ? last : undefined;
    this.#storage.transactionSync(() => {
      this.#query("DELETE FROM pieces WHERE kind = 'file' AND name = ? AND piece >= ?", path, kept?.piece ?? 0);
      this.#add("file", path, kept ? concat([new Uint8Array(kept.data), data]) : data, kept?.piece);
    });
  }

  #meta(): { version: number; start?: string; unattended?: boolean } {
    return JSON.parse(toText(this.#get("meta", "")!));
  }

  #addEntry({ seq, kind, call, time, body, hash }: Entry): void {
    this.#add("entry", seq, toBytes(JSON.stringify({ seq, kind, call, time, body, hash })));
  }

  #add(kind: Kind, name: string | number, data: Uint8Array, piece = 0): void {
    for (let at = 0; at === 0 || at < data.length; at += PIECE) {
      this.#query("INSERT INTO pieces VALUES (?, ?, ?, ?)", kind, name, piece++, data.slice(at, at + PIECE).buffer);
    }
  }

  #get(kind: Kind, name: string | number, pieces = Number.MAX_SAFE_INTEGER): Uint8Array<ArrayBuffer> | undefined {
    const rows = this.#query<{ data: ArrayBuffer }>("SELECT data FROM pieces WHERE kind = ? AND name = ? AND piece < ? ORDER BY piece", kind, name, pieces);
    return rows.length > 0 ? concat(rows.map((row) => new Uint8Array(row.data))) : undefined;
  }

  #query<Row>(query: string, ...values: unknown[]): Row[] {
    return this.#storage.sql.exec<Row>(query, ...values).toArray();
  }
}
