// Runs the conformance suite that testdata/README.md describes. It uses nothing
// of Node's, so that workerd runs the same code.

import { thrown } from "../dist/errors.js";
import { Fault, Instance } from "../dist/instance.js";
import { MemoryJournal } from "../dist/journal.js";
import { items, members, raw } from "../dist/json.js";
import { Pool } from "../dist/pool.js";
import { Program } from "../dist/program.js";
import { Run } from "../dist/run.js";

/** Returns how many cases of each list passed, and what went wrong in the others. */
export async function runSuite(text, modules) {
  const lists = members(text);
  const report = { passed: {}, failures: [] };
  for (const [list, check] of Object.entries({ machine, runs, withheld })) {
    report.passed[list] = 0;
    for (const written of items(lists.get(list))) {
      const c = JSON.parse(written);
      try {
        await check(c, modules[c.module], members(written));
        report.passed[list]++;
      } catch (error) {
        report.failures.push(`${list}: ${c.name ?? c.import}: ${error.message}`);
      }
    }
  }
  return report;
}

function same(what, got, want) {
  [got, want] = [JSON.stringify(got), JSON.stringify(want)];
  if (got !== want) throw new Error(`${what}: got ${got?.slice(0, 600)}, want ${want?.slice(0, 600)}`);
}

async function machine(c, module) {
  const reached = JSON.parse(new TextDecoder().decode(WebAssembly.Module.customSections(module, "svm.abi")[0])).imports;
  const linked = WebAssembly.Module.imports(module).map((entry) => `${entry.module}.${entry.name}`);
  const instance = new Instance({ module, reached, linked }, () => true);
  const turns = [...(c.turns ?? [])];
  try {
    instance.start(c.input, c);
    for (; turns.length > 0; turns.shift()) {
      const { calls } = await instance.run();
      same("calls", calls.map((call) => [call.id, call.import, call.payload, !call.linked]), (turns[0].calls ?? []).map((call) => [call.id, call.import, call.payload, !!call.unlinked]));
      for (const { id, reply } of turns[0].replies ?? []) instance.deliver(id, reply);
    }
    same("ending", [(await instance.run()).result, undefined], [c.result, c.fault]);
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    same("fault", [error.kind, error.kind === "thrown" ? error.message : "", error.frames.slice(0, 8)], [c.fault?.kind, c.fault?.thrown ?? "", c.fault?.stack ?? []]);
    same("turns that were not reached", Math.max(turns.length - 1, 0), 0);
  }
}

function latch() {
  let open;
  return { promise: new Promise((resolve) => (open = resolve)), open };
}

async function runs(c, module, written) {
  const program = new Program(module);
  const values = items(written.get("script")).map((answer) => raw(members(answer).get("value")) ?? null);
  const settled = new Map(c.script.map(({ id }) => [id, latch()]));
  const journal = new MemoryJournal();
  journal.append = (entries) => {
    MemoryJournal.prototype.append.call(journal, entries);
    for (const { kind, call } of entries) if (kind !== "begin") settled.get(call)?.open();
  };
  const answer = async (test) => {
    const n = c.script.findIndex((scripted) => !scripted.given && test(scripted));
    if (n < 0) throw new Error("the script has no such call");
    c.script[n].given = true;
    await settled.get(c.script[n - 1]?.id)?.promise;
    if (c.script[n].error) throw thrown(c.script[n].error);
    return values[n];
  };
  const effects = {
    offers: (name) => !c.lacks.includes(name),
    perform: (call) => answer(({ id, key, import: name }) => id === call.id && key === call.key && name === call.import),
  };
  const model = async (slot) => ({ by: "script", value: await answer(({ key, import: name }) => key === slot.key && name === `svm:model.${slot.kind}`) });
  const exact = (name, read) => Object.fromEntries(Array.from(members(members(written.get("input")).get(name)), ([key, text]) => [key, read(text)]));
  const input = { ...c.input, inputs: exact("inputs", raw), answers: exact("answers", (list) => items(list).map(raw)) };
  // A host that leaves the script would otherwise wait for ever.
  const signal = AbortSignal.timeout(60_000);
  const result = await new Run(new Pool(program), effects, { ...input, journal, signal, model: c.caller ? undefined : model }).proceed(c.input);

  const gist = ({ outcome, error, request, usage }) => [outcome, error?.code, error?.step, error?.fault, request?.id, request?.kind, request?.prompt, request?.tools, usage];
  const want = [gist(c.result), raw(members(written.get("result")).get("output")).text];
  same("result", [gist(result), result.outputJSON], want);
  const outline = (entries) => entries.map(({ kind, call, body }) => [kind, call, kind === "begin" && body.replace(/"timeout_ms":\d+/, "")]);
  same("journal", outline(journal.entries()), outline(c.journal ?? []));
  if (!c.journal?.length) return;
  const replayed = await new Run(new Pool(program), effects, { journal: new MemoryJournal(c.journal) }).replay();
  same("replay", [replayed.outcome, replayed.outputJSON, replayed.usage], [result.outcome, result.outputJSON, result.usage]);
}

function withheld(c, module) {
  let cause;
  try {
    void new Instance(new Program(module), (name) => name !== c.import);
  } catch (error) {
    cause = error.cause;
  }
  same("the engine's refusal", cause?.name, "LinkError");
}
