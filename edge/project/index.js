import { createWorker } from "./svm/worker.ts";
import caps from "./svm/caps.json";
import skill from "./svm/skill.wasm";

// Beside caps, the settings take fuel, memory, model, fetch, tools and effects.
const worker = createWorker(skill, { caps });

export const Run = worker.Run;
export default worker.handler;
