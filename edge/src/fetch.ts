// The effect svm:net.fetch. Redirects are followed here, so that each is checked.

import { canonicalHost, isAddress, isPublic } from "./address.ts";
import { base64, type Bytes, MAX_CONTENT, readUpTo, toBytes, toText, utf8 } from "./bytes.ts";
import { blocks, failureOf, quote, SvmError, thrown } from "./errors.ts";
import { isHost } from "./grants.ts";
import { isObject } from "./json.ts";
import { content, type Scope, textArgument, tooLarge } from "./scope.ts";
import { escapeJSON, escapeURL } from "./secrets.ts";

/** One HTTP request, whose host and port are granted. */
export interface Outgoing {
  url: URL;
  method: string;
  headers: Headers;
  body?: Bytes;
  signal: AbortSignal;
  /** Returns those of a name's addresses that may be connected to, or throws the refusal. */
  admit(addresses: string[]): string[];
}

/** Sends one request, following no redirect. */
export type Transport = (request: Outgoing) => Promise<Response>;

/**
 * Sends with the platform's fetch, which does not tell what a name resolves to. It is then up to the
 * platform to keep a granted name from a private address, as workerd does by default and Node does not.
 */
export const platformFetch: Transport = async ({ url, method, headers, body, signal, admit }) => {
  if (/(?:^|\.)localhost\.?$/.test(url.hostname)) admit(["127.0.0.1", "::1"]);
  const response = await fetch(url, { method, headers, body, signal, redirect: "manual", credentials: "omit", referrerPolicy: "no-referrer" });
  if (response.type === "opaqueredirect") {
    throw new SvmError("E_STEP_FAILED", `${url.host} redirected the request, and a browser does not say where to`, { hint: "fetch the final URL" });
  }
  return response;
};

const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];
/** Any header may be a credential, so only those known not to be follow a redirect to another origin. */
const HARMLESS = ["accept", "accept-language", "content-type", "range", "user-agent"];

type Prepared = Pick<Outgoing, "url" | "method" | "headers" | "body"> & { secretBody: boolean };

export async function fetchEffect(scope: Scope, args: Record<string, unknown>, transport: Transport | undefined, signal: AbortSignal): Promise<unknown> {
  const first = prepare(scope, args);
  if (!transport) {
    throw new SvmError("E_ENV_DEP_MISSING", "this run has no way to send requests", { hint: "pass fetch: nodeFetch from svm-edge/node, or platformFetch" });
  }
  let request = first;
  let redirects = 0;
  try {
    for (; ; redirects++) {
      const { url, method, headers, body } = request;
      const response = await transport({ url, method, headers, body, signal, admit: (addresses) => admit(scope, url, addresses) });
      const location = REDIRECTS.includes(response.status) && response.headers.get("location");
      if (!location) return await collect(scope, response);
      await response.body?.cancel();
      if (redirects === MAX_REDIRECTS) throw new SvmError("E_LIMIT", `the request was redirected more than ${MAX_REDIRECTS} times`);
      request = follow(scope, first, request, response.status, new URL(location, url));
    }
  } catch (error) {
    if (!(error instanceof SvmError)) {
      const { message } = failureOf(error instanceof Error && error.cause ? error.cause : error, "");
      // Trying again would not mend a certificate.
      throw new SvmError("E_STEP_FAILED", `cannot fetch from ${first.url.host}: ${message}`, { fault: /certificate/i.test(message) ? undefined : "network" });
    }
    throw redirects > 0 ? afterSending(error, first) : error;
  }
}

/** Marks a refusal that came when the first request had already had its effect. */
function afterSending(error: SvmError, { method }: Prepared): SvmError {
  if (method === "GET" || !blocks(error.code) || error.failure.begun) return error;
  return thrown({ ...error.failure, message: `${error.message}; going on will send the ${method} again`, begun: true });
}

function prepare(scope: Scope, args: Record<string, unknown>): Prepared {
  const given = textArgument(args.url);
  const method = textArgument(args.method || "GET").toUpperCase();
  const target = expandURL(scope, given.trim());
  if (!URL.canParse(target) || !/^[\w!#$%&'*+.^`|~-]+$/.test(method)) {
    throw new SvmError("E_STEP_FAILED", `${method} ${quote(given)} is not a request that can be made`, {
      hint: "give a method such as POST and a URL such as https://example.com/path",
    });
  }
  const url = new URL(target);
  checkURL(scope, url);
  const headers = new Headers({ "user-agent": "svm" });
  if (url.username || url.password) {
    headers.set("authorization", `Basic ${base64(toBytes(decodeURIComponent(`${url.username}:${url.password}`)))}`);
    url.username = url.password = "";
  }
  for (const [name, value] of Object.entries(isObject(args.headers) ? args.headers : {})) {
    const text = scope.expand(textArgument(value)).trim();
    try {
      headers.set(name, Array.from(toBytes(text), (byte) => String.fromCharCode(byte)).join(""));
    } catch {
      throw new SvmError("E_STEP_FAILED", `the header ${quote(name)} holds a line break, or has a name that is not allowed`);
    }
  }
  // The transport sets these: it must unpack what it asked for, so that redaction sees text.
  for (const name of ["accept-encoding", "host", "content-length", "transfer-encoding"]) headers.delete(name);
  const type = headers.get("content-type") ?? "";
  const plain = content(args.body);
  const body = scope.expand(plain, /json/i.test(type) ? escapeJSON : /x-www-form-urlencoded/i.test(type) ? escapeURL : undefined);
  return { url, method, headers, body: body ? toBytes(body) : undefined, secretBody: body !== plain };
}

/** Fills in secrets. One may be the whole start of the URL, as that of a webhook is; anywhere else it is data, and cannot choose the host. */
function expandURL(scope: Scope, target: string): string {
  const MARK = "svm-secret";
  const marked = scope.vault.expand(target, () => MARK);
  if (marked !== target && URL.canParse(marked) && new URL(marked).host.includes(MARK)) {
    throw new SvmError("E_STEP_FAILED", "a secret cannot be part of a host's name", { hint: "make the whole URL the secret, or grant the variable with env:" });
  }
  return scope.vault.expand(target, (value, name, offset) => {
    scope.require({ kind: "secret", scope: name });
    return offset === 0 ? value.trim() : escapeURL(value);
  });
}

function portOf(url: URL): number {
  return url.port ? Number(url.port) : url.protocol === "https:" ? 443 : 80;
}

function checkURL(scope: Scope, url: URL, because = ""): void {
  if (url.protocol !== "http:" && url.protocol !== "https:") {
    throw new SvmError("E_STEP_FAILED", `${because}only http and https URLs can be fetched`, { hint: "begin the URL with https://" });
  }
  const host = canonicalHost(url.hostname);
  if (!isHost(host) || portOf(url) === 0) throw new SvmError("E_STEP_FAILED", `${because}${quote(url.host)} is not a host`);
  scope.require({ kind: "net", scope: host, port: portOf(url) }, because);
}

/** An address that is not public needs a grant of its own. */
function admit(scope: Scope, url: URL, addresses: string[]): string[] {
  const need = (address: string) => ({ kind: "net", scope: canonicalHost(address), port: portOf(url) }) as const;
  const allowed = addresses.filter((address) => isPublic(address) || (isAddress(address) && scope.allows(need(address))));
  const refused = addresses.find((address) => !address.includes(":")) ?? addresses[0];
  if (allowed.length === 0 && refused) scope.require(need(refused), `${url.hostname} resolves to an address that is not public, and `);
  if (allowed.length === 0) throw new Error("no such host");
  return allowed;
}

/** Checks the next request of a chain, and strips it of whatever was meant only for the first origin. */
function follow(scope: Scope, first: Prepared, last: Prepared, status: number, url: URL): Prepared {
  try {
    checkURL(scope, url, `${first.url.host} redirected the request, and `);
  } catch (error) {
    throw afterSending(error as SvmError, first);
  }
  url.username = url.password = "";
  const next = { ...last, url, headers: new Headers(last.headers) };
  if (status < 307) {
    next.method = last.method === "HEAD" ? "HEAD" : "GET";
    next.body = undefined;
    next.headers.delete("content-type");
  }
  const upgraded = url.protocol === "https:" && !url.port;
  if (url.host === first.url.host && (url.protocol === first.url.protocol || upgraded)) return next;
  if (next.body && first.secretBody) {
    throw new SvmError("E_STEP_FAILED", `${first.url.host} redirected a request whose body holds a secret to ${url.host}`, {
      hint: "if that host should have it, fetch its URL directly",
    });
  }
  for (const [name, value] of last.headers) {
    if (!HARMLESS.includes(name) || scope.vault.redact(value) !== value) next.headers.delete(name);
  }
  return next;
}

async function collect({ vault }: Scope, response: Response): Promise<unknown> {
  const body = await readUpTo(response.body, MAX_CONTENT);
  if (!body) throw tooLarge("the response");
  const names = [...new Set(response.headers.keys())];
  // Node and browsers give a header's bytes one to a character, and workerd decodes them.
  const decode = (value: string) => (/[\u0100-\uffff]/.test(value) ? value : (utf8(Uint8Array.from(value, (c) => c.charCodeAt(0))) ?? value));
  const headers = Object.fromEntries(names.map((name) => [name, vault.redact(decode(response.headers.get(name)!))]));
  return { status: response.status, headers, body: { text: vault.redact(toText(body)) } };
}
