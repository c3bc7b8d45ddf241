// What one call may do: the run's grants, narrowed by its step's caps.

import { isAddress } from "./address.ts";
import { damaged, SvmError } from "./errors.ts";
import { covers, formatGrant, type Grant, hasKind, parseGrants } from "./grants.ts";
import { isObject } from "./json.ts";
import { parent, short, within } from "./paths.ts";
import type { Vault } from "./secrets.ts";
import type { Call } from "./types.ts";

export class Scope {
  readonly grants: Grant[];
  readonly cwd: string;
  readonly vault: Vault;
  readonly #narrower: Grant[][];
  readonly #pure: boolean;

  constructor(grants: Grant[], cwd: string, vault: Vault, call: Call) {
    this.grants = grants;
    this.cwd = cwd;
    this.vault = vault;
    this.#narrower = call.caps.map((caps) => parseGrants(caps, cwd));
    this.#pure = call.step.pure === true;
  }

  allows(need: Grant): boolean {
    return covers(this.grants, need) && this.#narrower.every((caps) => covers(caps, need));
  }

  /** Throws unless the call may do what `need` stands for. `because` leads the message. */
  require(need: Grant, because = ""): void {
    if (this.allows(need)) return;
    const doing = this.doing(need);
    const denied = (why: string, hint: string) => new SvmError("E_CAP_DENIED", `${because}this step may not ${doing}: ${why}`, { hint, fault: "permission" });
    if (this.#pure && (need.kind === "net" || (need.kind === "fs" && !need.readOnly))) throw denied("it is pure", "take pure off the step, in the plan");
    const wanted = this.#suggest(need);
    if (!covers(this.grants, need)) throw this.lacking(`${because}no grant lets this run ${doing}`, wanted);
    throw denied("its caps leave that out", `add ${formatGrant(wanted, this.cwd)} to the caps of the step, and of those around it, in the plan`);
  }

  /** Returns a refusal that names the grant which would lift it. */
  lacking(message: string, need: Grant): SvmError {
    const cap = formatGrant(need, this.cwd);
    return new SvmError(hasKind(this.grants, need) ? "E_CAP_DENIED" : "E_CAP_MISSING", message, { hint: `add ${cap} to the caps`, fault: "permission", caps: [cap] });
  }

  doing({ kind, scope, port, readOnly }: Grant): string {
    if (kind === "fs") return `${readOnly ? "read" : "write"} ${short(scope, this.cwd)}`;
    if (kind === "net") return `connect to ${scope} on port ${port}`;
    return kind === "mcp" ? `call the tool ${scope}` : `use the variable ${scope}`;
  }

  #suggest(need: Grant): Grant {
    // A file's neighbours tend to be needed next.
    if (need.kind === "fs" && within(parent(need.scope), this.cwd)) return { ...need, scope: parent(need.scope) };
    if (need.kind === "net" && (need.port === 80 || need.port === 443) && !isAddress(need.scope)) return { ...need, port: undefined };
    if (need.kind === "secret" && !/(?:TOKEN|SECRET|PASSWORD|PASSWD|KEY|CREDENTIALS)(?:_|$)/i.test(need.scope)) return { ...need, kind: "env" };
    return need;
  }

  /** Replaces references by the secrets' values, if this call may use them. */
  expand(text: string, escape: (value: string) => string = (value) => value): string {
    return this.vault.expand(text, (value, name) => {
      this.require({ kind: "secret", scope: name });
      return escape(value);
    });
  }
}

/** Returns one of a call's arguments, which must be a string. */
export function textArgument(value: unknown): string {
  if (typeof value !== "string") throw damaged("a call's arguments are malformed");
  return value;
}

/** Joins the parts of a call's content. */
export function content(parts: unknown): string {
  if (!Array.isArray(parts ?? [])) throw damaged("a call's content is malformed");
  return ((parts ?? []) as unknown[])
    .map((part) => {
      if (isObject(part) && part.blob) throw new SvmError("E_STORE", "this host has no store to read large content from", { hint: "finish the run with the Go host" });
      return textArgument(isObject(part) ? (part.text ?? "") : part);
    })
    .join("");
}

export function tooLarge(what: string): SvmError {
  return new SvmError("E_LIMIT", `${what} is larger than the limit of 4 MB`, { hint: "ask for less at a time" });
}
