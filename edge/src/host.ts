// The standard effects of a run, each checked against its grants.

import { failureOf, quote, SvmError, thrown } from "./errors.ts";
import { fetchEffect, type Transport } from "./fetch.ts";
import { DEFAULT_CWD, Files, type FileStore } from "./files.ts";
import { covers, type Grant, hasKind, isName, parseGrants } from "./grants.ts";
import { members, parse, RawJSON, stringify } from "./json.ts";
import { flaw } from "./limits.ts";
import { absolute } from "./paths.ts";
import { isListOf, isText, type Program, type Step } from "./program.ts";
import { Scope, textArgument } from "./scope.ts";
import { escapeJSON, Vault } from "./secrets.ts";
import { Approval, type Call, type Effects } from "./types.ts";

export interface HostOptions {
  /** The run's grants, such as `fs:./out` and `net:api.example.com`. None by default. */
  caps?: readonly string[];
  /** Where relative paths start, in the file store. /work by default. */
  cwd?: string;
  files?: FileStore;
  /** Sends the requests that `net:` grants allow. */
  fetch?: Transport;
  /** The variables that `env:` and `secret:` grants may name. Only strings count. */
  env?: Readonly<Record<string, unknown>>;
  /** Calls the tools that `mcp:` grants allow. */
  tools?: (server: string, tool: string, args: unknown, signal: AbortSignal) => Promise<unknown> | unknown;
}

/** The kind of grant that each import needs. There is no shell here, so nothing offers svm:sh.run. */
const KINDS: Record<string, Omit<Grant, "scope">> = {
  "svm:fs.read": { kind: "fs", readOnly: true },
  "svm:fs.write": { kind: "fs" },
  "svm:net.fetch": { kind: "net" },
  "svm:env.get": { kind: "env" },
  "svm:mcp.call": { kind: "mcp" },
};

export class Host implements Effects {
  readonly cwd: string;
  readonly #program: Program;
  readonly #options: HostOptions;
  readonly #grants: Grant[];
  #madeVault?: Vault;

  constructor(program: Program, options: HostOptions) {
    const { caps = [], cwd = DEFAULT_CWD } = options;
    if (!isListOf(caps, isText)) throw new SvmError("E_USAGE", "caps must be a list of grants", { hint: 'such as ["fs:.", "net:example.com"]' });
    this.cwd = cwd === DEFAULT_CWD ? cwd : absolute(cwd, "/");
    this.#program = program;
    this.#options = options;
    this.#grants = parseGrants(caps, this.cwd);
  }

  /** A variable that is granted both ways is secret. */
  get #vault(): Vault {
    if (this.#madeVault) return this.#madeVault;
    const secret = this.#grants.filter((grant) => grant.kind === "secret");
    const names = Object.keys(this.#options.env ?? {}).filter((name) => covers(secret, { kind: "secret", scope: name }));
    return (this.#madeVault = new Vault(names.map((name) => [name, this.#variable(name) ?? ""])));
  }

  #variable(name: string): string | undefined {
    const value = this.#options.env?.[name];
    return isText(value) ? value : undefined;
  }

  // These are bound, so that a wrapper can spread them.

  offers = (name: string): boolean => KINDS[name] !== undefined && hasKind(this.#grants, KINDS[name]);

  recall = (call: Call, reply: string): void => {
    if (call.import === "svm:env.get") this.#vault.adopt(reply);
  };

  perform = async (call: Call, signal: AbortSignal): Promise<unknown> => {
    try {
      return await this.#dispatch(new Scope(this.#grants, this.cwd, this.#vault, call), call, signal);
    } catch (error) {
      // Errors quote paths and URLs, which may hold secrets.
      const redact = (text: string) => this.#vault.redact(text);
      if (error instanceof Approval) throw new Approval(redact(error.message));
      const { message, hint, caps, ...rest } = failureOf(error, "E_STEP_FAILED");
      throw thrown({ ...rest, message: redact(message), hint: hint && redact(hint), caps: caps?.filter((cap) => redact(cap) === cap) });
    }
  };

  /** Every effect checks its own grant, so a call that has none gets the refusal that names it. */
  refuse = this.perform;

  #dispatch(scope: Scope, call: Call, signal: AbortSignal): unknown {
    this.#checkNeeds(call.step);
    switch (call.import) {
      case "svm:fs.read":
        return new Files(scope, this.#program, this.#options.files).read(call.args);
      case "svm:fs.write":
        return new Files(scope, this.#program, this.#options.files).write(call.args);
      case "svm:net.fetch":
        return fetchEffect(scope, call.args, this.#options.fetch, signal);
      case "svm:env.get":
        return this.#getenv(scope, textArgument(call.args.name));
      case "svm:mcp.call":
        return this.#tool(scope, call, signal);
      default:
        throw new SvmError("E_CAP_MISSING", `step ${call.step.id} needs a shell, and this host has none`, { hint: "finish the run with the Go host", fault: "permission" });
    }
  }

  /** Of what a skill and its steps need of a machine, only the variables that it is granted mean something here. */
  #checkNeeds(step: Step | undefined): void {
    const { steps, needs } = this.#program.manifest;
    const names = [...(needs?.env ?? [])];
    for (; step; step = steps[step.parent]) names.push(...(step.needs?.env ?? []));
    const unset = names.find((name) => !this.#variable(name) && covers(this.#grants, { kind: "secret", scope: name }));
    if (unset) throw new SvmError("E_ENV_DEP_MISSING", `the variable ${unset} is not set`, { hint: "set it, and go on with the run", fault: "dependency" });
  }

  #getenv(scope: Scope, name: string): string | null {
    if (!isName(name)) throw new SvmError("E_STEP_FAILED", `${quote(name)} cannot name a variable`);
    scope.require({ kind: "secret", scope: name });
    const value = this.#variable(name);
    if (!value) return value ?? null;
    const reference = this.#vault.reference(name);
    // A step's caps may allow only secret: for a variable that the run holds in the open.
    if (!reference) scope.require({ kind: "env", scope: name });
    return reference ?? this.#vault.conceal(value);
  }

  async #tool(scope: Scope, { args, argsJSON }: Call, signal: AbortSignal): Promise<unknown> {
    const [server, tool] = [textArgument(args.server), textArgument(args.tool)];
    scope.require({ kind: "mcp", scope: `${server}.${tool}` });
    const { tools } = this.#options;
    if (!tools) throw new SvmError("E_ENV_DEP_MISSING", `no MCP server named ${server} is configured`, { hint: "pass tools", fault: "dependency" });
    const given = JSON.parse(scope.expand(members(argsJSON).get("args") ?? "{}", escapeJSON));
    const result = await tools(server, tool, given, signal);
    const why = flaw(result);
    if (why) throw new SvmError("E_LIMIT", `the tool's result ${why}`, { hint: "ask the tool for less" });
    const clean = this.#vault.redact(stringify(result));
    return parse(clean) === undefined ? clean : new RawJSON(clean); // it is no longer JSON if the secret was a number in it
  }
}
