// Listeners by name. Each runs in a task of its own, so one that throws does not stop the others.

type Listener = (...args: never[]) => unknown;

export class Emitter {
  readonly #listeners = new Map<string, Set<Listener>>();

  /** `backlog` has the arguments of calls that this listener alone is to get first. */
  on(name: string, listener: Listener, backlog: Iterable<unknown[]> = []): () => void {
    const listeners = this.#listeners.get(name) ?? new Set();
    this.#listeners.set(name, listeners.add(listener));
    for (const args of backlog) call(listeners, listener, args);
    return () => void listeners.delete(listener);
  }

  /** False if nobody listens. */
  emit(name: string, ...args: unknown[]): boolean {
    const listeners = this.#listeners.get(name);
    for (const listener of listeners ?? []) call(listeners!, listener, args);
    return Boolean(listeners?.size);
  }
}

function call(listeners: Set<Listener>, listener: Listener, args: unknown[]): void {
  queueMicrotask(() => listeners.has(listener) && listener(...(args as never[])));
}
