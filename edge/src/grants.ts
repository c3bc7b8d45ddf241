// Parses and compares capabilities. One type stands both for what is held and
// for what an effect needs.

import { canonicalHost, isAddress } from "./address.ts";
import { quote, SvmError } from "./errors.ts";
import { absolute, short, within } from "./paths.ts";

export interface Grant {
  kind: "fs" | "sh" | "net" | "env" | "secret" | "mcp";
  scope: string;
  /** Any, if absent. */
  port?: number;
  readOnly?: boolean;
}

const MODE = /.:(?:r|w|ro|rw|wo|read|write|readonly|read-only)$/i;

export function isName(text: string): boolean {
  return /^[A-Za-z_]\w*$/.test(text);
}

export function isHost(host: string): boolean {
  return isAddress(host) || /^[a-z\d_-]+(?:\.[a-z\d_-]+)*$/.test(host);
}

export function parseGrants(texts: readonly string[], cwd: string): Grant[] {
  return texts.filter((text) => text.trim()).map((text) => parseGrant(text.trim(), cwd));
}

function parseGrant(text: string, cwd: string): Grant {
  // What follows an equals sign may be a secret typed by mistake, so it is not repeated.
  const bad = (problem: string, hint?: string) => new SvmError("E_USAGE", `${quote(text.split("=", 1)[0]!)} is not a grant: ${problem}`, { hint });
  if (/\p{Cc}/u.test(text)) throw bad("it holds a control character");
  const [first = "", ...rest] = text.split(":");
  const kind = first.trim().toLowerCase();
  let scope = rest.join(":").trim();
  switch (kind) {
    case "fs": {
      const path = scope.replace(/:r[ow]$/, "");
      if (!path) throw bad("it names no path", "fs:. is the working folder, and fs:.:ro only reads it");
      if (MODE.test(path)) throw bad("the only mode is :ro");
      if (path.includes("*")) throw bad("a path takes no wildcard", "name a folder, which covers all that is in it");
      return { kind, scope: absolute(path, cwd), readOnly: scope.endsWith(":ro") };
    }
    case "sh":
      if (scope !== "*" && rest.length > 0 && (!scope || /[ *]/.test(scope))) throw bad("sh: takes one program");
      return { kind, scope: scope === "*" ? "" : scope };
    case "net": {
      const [, host = scope, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(scope) ?? [];
      scope = canonicalHost(host);
      const valid = scope === "*" || isHost(scope) || (scope.startsWith("*.") && isHost(scope.slice(2)) && !scope.includes(":"));
      if (!valid || Number(port) === 0 || Number(port) > 65535) {
        throw bad("it needs a host, with no scheme or path", "write net:example.com, net:*.example.com or net:127.0.0.1:8080");
      }
      return { kind, scope, port: Number(port) || undefined };
    }
    case "env":
    case "secret":
      if (scope !== "*" && !isName(scope.replace(/\*$/, ""))) throw bad("it needs a variable's name alone");
      return { kind, scope };
    case "mcp":
      scope = scope.replace(/\.\*$/, "");
      if (!/^[^.\s]\S*$/.test(scope)) throw bad("it names no server", "write mcp:SERVER or mcp:SERVER.TOOL");
      if (scope !== "*" && scope.includes("*")) throw bad("a name takes no wildcard", "write mcp:SERVER for all its tools, or mcp:SERVER.TOOL for each");
      return { kind, scope };
    default:
      throw bad("unknown kind", "grants are fs:PATH, fs:PATH:ro, net:HOST[:PORT], env:NAME, secret:NAME and mcp:SERVER[.TOOL]");
  }
}

/** Returns a grant as a person in `cwd` would type it. */
export function formatGrant({ kind, scope, port, readOnly }: Grant, cwd: string): string {
  if (kind === "fs") {
    const path = short(scope, cwd);
    // The slash keeps the end of a name from being taken for a mode, or trimmed.
    return `fs:${path}${MODE.test(path) || path.trim() !== path ? "/" : ""}${readOnly ? ":ro" : ""}`;
  }
  if (port) return `net:${scope.includes(":") ? `[${scope}]` : scope}:${port}`;
  return scope ? `${kind}:${scope}` : kind;
}

/** Reports whether some grant allows all that `need` does. */
export function covers(grants: readonly Grant[], need: Grant): boolean {
  return grants.some(({ kind, scope, port, readOnly }) => {
    if (kind !== need.kind && (kind !== "env" || need.kind !== "secret")) return false;
    switch (kind) {
      case "fs":
        return within(need.scope, scope) && (need.readOnly || !readOnly);
      case "sh":
        return !scope || scope === need.scope;
      case "net":
        // A wildcard stands for names only, so that each address is granted by itself.
        return (!port || port === need.port) && (scope === need.scope || (scope[0] === "*" && need.scope.endsWith(scope.slice(1)) && !isAddress(need.scope)));
      case "mcp":
        return scope === "*" || scope === need.scope || (!scope.includes(".") && need.scope.startsWith(`${scope}.`));
      default:
        return scope === need.scope || (scope.endsWith("*") && need.scope.startsWith(scope.slice(0, -1)));
    }
  });
}

/** Reports whether some grant is of the kind that `need` is, whatever its scope. Writing is a kind of its own. */
export function hasKind(grants: readonly Grant[], need: Omit<Grant, "scope">): boolean {
  const family = (kind: string) => (kind === "secret" ? "env" : kind);
  return grants.some((grant) => family(grant.kind) === family(need.kind) && (need.readOnly || !grant.readOnly));
}
