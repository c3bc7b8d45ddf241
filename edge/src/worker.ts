/**
 * Serves one skill from workerd, over HTTP. `svm build --target=worker` writes a project around this.
 *
 * @module
 */

import { Skill } from "./skill.ts";
import type { Env } from "./worker/http.ts";
import { RunObject, type ObjectState } from "./worker/object.ts";
import { route } from "./worker/routes.ts";
import { Service, type Settings } from "./worker/service.ts";

export type { Env, Settings };

export interface Worker {
  /** The worker's default export. */
  handler: { fetch(request: Request, env: Env): Promise<Response> };
  /** The class of the Durable Objects that are bound as RUNS. They need SQLite storage. */
  Run: new (state: ObjectState, env: Env) => { fetch(request: Request): Promise<Response> };
}

/** Takes a module that `svm build` wrote, and trusts it to keep nothing of one run for the next. */
export function createWorker(module: WebAssembly.Module, settings: Settings): Worker {
  const service = new Service(new Skill(module, { reuse: true }), settings);
  return {
    handler: { fetch: (request, env) => route(service, request, env) },
    Run: class extends RunObject {
      constructor(state: ObjectState, env: Env) {
        super(service, state, env);
      }
    },
  };
}
