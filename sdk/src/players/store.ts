// JSON that one game keeps in the browser. What the browser will not take lasts as long as the page.

import { keyFor } from '../client/tab';

export class Store {
  readonly #prefix: string;
  readonly #storage: Storage | undefined;
  readonly #overflow = new Map<string, string>();

  constructor(game: URL, perTab: boolean) {
    this.#prefix = keyFor(game, '');
    try {
      this.#storage = perTab ? sessionStorage : localStorage;
    } catch {
      // The browser denies storage.
    }
  }

  get<T>(key: string): T | undefined {
    try {
      return JSON.parse(
        this.#overflow.get(key) ?? this.#storage?.getItem(this.#prefix + key) ?? '',
      );
    } catch {
      return undefined;
    }
  }

  /** False if it will not outlast the page. */
  set(key: string, value: unknown): boolean {
    const text = JSON.stringify(value);
    try {
      this.#storage!.setItem(this.#prefix + key, text);
      this.#overflow.delete(key);
      return true;
    } catch {
      this.remove(key);
      this.#overflow.set(key, text);
      return false;
    }
  }

  remove(key: string): void {
    this.#overflow.delete(key);
    this.#storage?.removeItem(this.#prefix + key);
  }

  /** In order. */
  keys(start: string): string[] {
    const stored = Object.keys(this.#storage ?? {}).filter((key) => key.startsWith(this.#prefix));
    const keys = [...stored.map((key) => key.slice(this.#prefix.length)), ...this.#overflow.keys()];
    return keys.filter((key) => key.startsWith(start)).sort();
  }

  clear(start: string): void {
    for (const key of this.keys(start)) this.remove(key);
  }

  /** Hears when another tab changes a key that begins with `start`. */
  watch(start: string, listener: () => void): void {
    addEventListener('storage', ({ key }) => key?.startsWith(this.#prefix + start) && listener());
  }
}
