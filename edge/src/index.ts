/**
 * Runs compiled svm skills in workerd, Node and browsers. Most programs need two calls:
 *
 *     const skill = await load(wasm);
 *     const result = await skill.run({ inputs: { name: "Ada" } });
 *
 * @module
 */

export { type Failure, SvmError } from "./errors.ts";
export { type Outgoing, platformFetch, type Transport } from "./fetch.ts";
export { type FileStore, MemoryFiles } from "./files.ts";
export type { HostOptions } from "./host.ts";
export type { Limits } from "./instance.ts";
export { type Entry, type Journal, MemoryJournal } from "./journal.ts";
export { RawJSON } from "./json.ts";
export type { Manifest, Operation, Step } from "./program.ts";
export { anthropic, modelNamed, openai, type Provider } from "./providers.ts";
export { load, type RunOptions, Skill } from "./skill.ts";
export { Approval } from "./types.ts";
export type { Answer, Call, Effects, Input, Model, Reply, Request, Result, Schema, Slot, Tool, ToolResult, Turn, Usage } from "./types.ts";
