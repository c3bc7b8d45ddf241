import { platformFetch } from "../fetch.ts";
import { modelNamed } from "../providers.ts";
import type { RunOptions, Skill } from "../skill.ts";
import type { Env } from "./http.ts";

/** Options for every run of a worker. They win over the defaults, and what a request says does not reach them. */
export type Settings = Pick<RunOptions, "caps" | "fuel" | "memory" | "model" | "fetch" | "tools" | "effects">;

/** An isolate has 128 MB, for all of its runs. */
const DEFAULT_MEMORY = 64 << 20;

/** A skill with its settings. */
export class Service {
  readonly skill: Skill;
  readonly settings: Settings;
  readonly #options = new WeakMap<Env, RunOptions>();

  constructor(skill: Skill, settings: Settings) {
    this.skill = skill;
    this.settings = settings;
  }

  options(env: Env): RunOptions {
    let options = this.#options.get(env);
    if (!options) {
      // No grant reaches the worker's own tokens, not even env:*.
      const { SVM_TOKEN: _token, SVM_APPROVER_TOKEN: _approver, ...variables } = env;
      // Nor its model's key, unless that is granted by name as a secret.
      const key = `${String(env.SVM_MODEL ?? "").split("/")[0]?.toUpperCase()}_API_KEY`;
      if (!this.settings.caps?.includes(`secret:${key}`)) Reflect.deleteProperty(variables, key);
      options = { memory: DEFAULT_MEMORY, fetch: platformFetch, env: variables, model: modelNamed(env.SVM_MODEL || "caller", env), ...this.settings };
      this.#options.set(env, options);
    }
    return options;
  }
}
