// Hands out instances. Making one maps gigabytes of address space, which costs
// more than a small run does, so those of a trusted module are used again.

import { Instance } from "./instance.ts";
import type { Program } from "./program.ts";

const MAX_IDLE = 8;
/** Memory cannot shrink, so an instance that has grown past this is let go. */
const MAX_SIZE = 1 << 20;

export class Pool {
  readonly program: Program;
  #reuse: boolean;
  readonly #idle: Instance[] = [];
  #initial?: Uint8Array;

  /** Only a module that exports all its globals can be reused, and a host cannot check that it does. */
  constructor(program: Program, reuse = false) {
    this.program = program;
    this.#reuse = reuse;
  }

  /** Returns an instance that has not started, and is within `memory` bytes if a new one would be. */
  take(supplies: (name: string) => boolean, memory: number): Instance {
    const idle = this.#idle.at(-1);
    if (idle && idle.size <= memory && this.program.linked.every(supplies)) return this.#idle.pop()!;
    const instance = new Instance(this.program, supplies);
    if (this.#reuse) {
      const initial = instance.remember();
      this.#reuse = initial !== undefined;
      this.#initial ??= initial?.slice();
    }
    return instance;
  }

  release(instance: Instance): void {
    if (!this.#reuse || this.#idle.length === MAX_IDLE || instance.size > MAX_SIZE) return;
    instance.restore(this.#initial!);
    this.#idle.push(instance);
  }
}
