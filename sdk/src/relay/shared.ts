// Keyed values that anyone may write. This page's own writes show at once, over what the server has.

import type { Context } from './players';
import { fromJson, nameOf, toJson } from './values';

export class Shared {
  readonly #context: Context;
  readonly #heard = new Map<string, { readonly json: string; readonly value: unknown }>();
  readonly #unanswered = new Map<string, { readonly value: unknown }>();

  constructor(context: Context) {
    this.#context = context;
  }

  *[Symbol.iterator](): Iterator<[string, unknown]> {
    for (const key of new Set([...this.#heard.keys(), ...this.#unanswered.keys()])) {
      if (this.get(key) !== undefined) yield [key, this.get(key)];
    }
  }

  get(key: string): unknown {
    return (this.#unanswered.get(key) ?? this.#heard.get(key))?.value;
  }

  set(key: string, value: unknown): Promise<boolean> {
    const json = toJson(value);
    const write = { value: fromJson(json) };
    let resolve!: (isTaken: boolean) => void;
    const answered = new Promise<boolean>((settle) => (resolve = settle));
    const parts = [nameOf('a shared key', key), json !== '', json];
    const isAsked = this.#context.channel.request('share', parts, (answer) => {
      if (this.#unanswered.get(key) === write) this.#unanswered.delete(key);
      resolve(answer === 'done');
    });
    if (isAsked) this.#unanswered.set(key, write);
    else resolve(false);
    return answered;
  }

  delete(key: string): Promise<boolean> {
    return this.set(key, undefined);
  }

  /** Without `json`, the key has been deleted. */
  hear(key: string, json?: string): void {
    if (this.#heard.get(key)?.json === json) return;
    if (json === undefined) this.#heard.delete(key);
    else this.#heard.set(key, { json, value: fromJson(json) });
    this.#context.events.emit('shared', key, this.#heard.get(key)?.value);
  }
}
