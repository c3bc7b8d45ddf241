// Authenticates requests, starts runs, and passes the rest to their Durable Objects.

import { toBytes, toText } from "../bytes.ts";
import { SvmError } from "../errors.ts";
import { MemoryFiles } from "../files.ts";
import { type Entry, MemoryJournal } from "../journal.ts";
import { isObject } from "../json.ts";
import { type Env, failed, json, readStart, readText, refuse, report, routeOf, runID, type Start } from "./http.ts";
import type { Handover } from "./object.ts";
import type { Service } from "./service.ts";

const MIN_TOKEN = 16;

/** The routes of one run, and whether each takes a person's authority. A journal can hold any decision, so importing one does. */
const RUN_ROUTES = new Map([
  ["GET ", false], ["DELETE ", false], ["GET events", false], ["POST answer", false], ["POST resume", false], ["POST cancel", false],
  ["POST approve", true], ["GET journal", false], ["PUT journal", true], ["GET files", false], ["PUT files", false],
]);

export async function route(service: Service, request: Request, env: Env): Promise<Response> {
  const token = String(env.SVM_TOKEN ?? "").trim();
  const approverToken = String(env.SVM_APPROVER_TOKEN || token).trim();
  if (token.length < MIN_TOKEN || approverToken.length < MIN_TOKEN) {
    return refuse(503, "E_USAGE", `the worker's tokens must be set, and at least ${MIN_TOKEN} characters long`, "run: npx wrangler secret put SVM_TOKEN");
  }
  const given = /^Bearer +(.+)$/i.exec(request.headers.get("authorization") ?? "")?.[1] ?? "";
  const isApprover = matches(given, approverToken);
  if (!isApprover && !matches(given, token)) {
    const response = refuse(401, "E_DENIED", "the request has no valid token", "send the header Authorization: Bearer TOKEN");
    response.headers.set("www-authenticate", "Bearer");
    return response;
  }
  const forbidden = () => refuse(403, "E_DENIED", "only the approver's token can decide for a person", "send SVM_APPROVER_TOKEN");
  try {
    const [top, id, action = "", ...rest] = routeOf(request);
    if (request.method === "GET" && !top && !id) {
      const { name, description, entries } = service.skill.manifest;
      return json({ name, description, entries, imports: service.skill.imports, caps: service.settings.caps ?? [] });
    }
    if (request.method === "POST" && top === "runs" && !id) {
      const text = await readText(request);
      const start = readStart(text);
      return decides(service, start) && !isApprover ? forbidden() : await begin(service, env, start, text);
    }
    const needsApprover = RUN_ROUTES.get(`${request.method} ${action}`);
    if (top !== "runs" || needsApprover === undefined || (rest.length > 0 && action !== "files")) {
      return refuse(404, "E_USAGE", "there is no such route", "POST /runs starts a run");
    }
    return needsApprover && !isApprover ? forbidden() : await objectOf(env, runID(id)).fetch(request);
  } catch (error) {
    return failed(error);
  }
}

/** Takes the same time wherever the two differ. */
function matches(given: string, token: string): boolean {
  let difference = given.length ^ token.length;
  for (let i = 0; i < token.length; i++) difference |= given.charCodeAt(i) ^ token.charCodeAt(i);
  return difference === 0;
}

/** Reports whether a start settles a confirm step in advance. */
function decides({ skill }: Service, { input: { approve, answers } }: Start): boolean {
  return Boolean(approve?.length) || (isObject(answers) && skill.manifest.steps.some((step) => step.kind === "confirm" && Object.hasOwn(answers, step.id)));
}

function objectOf(env: Env, run: string) {
  return env.RUNS.get(env.RUNS.idFromName(run));
}

/** A journal for a run that has no Durable Object yet. It stops the run just before an effect that cannot be repeated. */
class Provisional extends MemoryJournal {
  outgrown = false;

  override append(entries: Entry[], durable?: boolean): void {
    if (!durable) return super.append(entries);
    // The calls that were about to begin are left out, so that the object makes them afresh and none is uncertain.
    super.append(entries.slice(0, entries.findIndex((entry) => entry.kind === "begin")));
    this.outgrown = true;
    throw new SvmError("E_STORE", "the run needs a Durable Object");
  }
}

/** Runs here, in memory, until the run ends or has something to keep: only then does it get a Durable Object. */
async function begin(service: Service, env: Env, start: Start, text: string): Promise<Response> {
  const files = filesOf(start);
  const handOver = (run: string, entries: Entry[], proceed: boolean) => {
    const handover: Handover = { start: text, entries, files: Array.from(files.files, ([path, data]) => [path, toText(data)]), proceed };
    return objectOf(env, run).fetch(new Request(`http://object/runs/${run}/start`, { method: "POST", body: toBytes(JSON.stringify(handover)) }));
  };
  if (start.run) return handOver(start.run, [], true);

  // A module that can only compute never stops, and so has no use for a journal.
  const journal = service.skill.pure ? undefined : new Provisional();
  const given = new Map(files.files);
  let result;
  try {
    result = await service.skill.run(Object.assign({ unattended: start.unattended, files, journal }, service.options(env), start.input));
  } catch (error) {
    if (!journal?.outgrown) throw error;
    return handOver(crypto.randomUUID(), journal.entries(), true);
  }
  if (!journal) return report(null, result);
  const entries = journal.entries();
  const keep = result.outcome === "waiting" || result.outcome === "blocked" || [...files.files].some(([path, data]) => given.get(path) !== data);
  if (!keep || entries.length === 0) return report(null, result);
  const run = crypto.randomUUID();
  const kept = await handOver(run, entries, false);
  return kept.ok ? report(run, result) : kept;
}

function filesOf(start: Start): MemoryFiles {
  try {
    return new MemoryFiles(start.files);
  } catch {
    throw new SvmError("E_INPUT", "files has one path both as a file and as a folder");
  }
}
