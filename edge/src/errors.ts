/** A failure that a user can act on, as results and journals hold it. The codes are those of svm. */
export interface Failure {
  code: string;
  message: string;
  /** The next step. */
  hint?: string;
  /** What kind of recovery suits it, such as `timeout` or `permission`. */
  fault?: string;
  step?: string;
  /** The grants that would lift a refusal. */
  caps?: string[];
  /** The effect was stopped part-way, so only a person may have it performed again. */
  begun?: boolean;
  file?: string;
  line?: number;
  column?: number;
}

/** A {@link Failure} that is thrown. */
export class SvmError extends Error {
  override name = "SvmError";
  readonly failure: Failure;

  constructor(code: string, message: string, more: Partial<Failure> = {}, cause?: unknown) {
    super(message, cause === undefined ? undefined : { cause });
    this.failure = { code, message, ...more };
  }

  get code(): string {
    return this.failure.code;
  }
}

/** Returns a copy of what an error says, under `code` if it has none of svm's. */
export function failureOf(error: unknown, code: string): Failure {
  if (error instanceof SvmError) return { ...error.failure };
  return { code, message: error instanceof Error ? error.message : String(error) };
}

export function thrown({ code, message, ...more }: Failure): SvmError {
  return new SvmError(code, message, more);
}

export function damaged(why: string): SvmError {
  return new SvmError("E_MODULE", `the module is damaged: ${why}`, { hint: "build it again from its skill" });
}

export function diverged(seq: number, why: string): SvmError {
  return new SvmError("E_REPLAY_DIVERGED", `journal entry ${seq} cannot be replayed: ${why}`, {
    hint: "this journal cannot be trusted; start a new run",
  });
}

export function interrupted(): SvmError {
  return new SvmError("E_INTERRUPTED", "the run was interrupted", { hint: "run it again with its journal" });
}

const REFUSALS = new Set([
  "E_CAP_MISSING", "E_CAP_DENIED", "E_POLICY_DENIED", "E_UNCONFINED", "E_MODEL",
  "E_ENV_DEP_MISSING", "E_ENV_PATH_MISSING", "E_CONSTRAINT_UNRESOLVED",
]);

/** Reports whether a code stands for something that a person can put right, after which the run can go on. */
export function blocks(code: string): boolean {
  return REFUSALS.has(code);
}

/** Quotes the start of untrusted text for a message. */
export function quote(text: string): string {
  return JSON.stringify(text.slice(0, 200));
}
