// The writes that the server has yet to take, kept on the device.
//
// Each is a storage item of its own, so tabs never overwrite each other's. Any tab may send any
// write, and two may send the same one, since the server runs an id once.

import type { Store } from './store';

/** As many as the server remembers the ids of. */
export const MOST_WRITES = 1000;
/** The server takes 64 writes and 1 MiB in a call. */
const BATCH_WRITES = 64;
export const BATCH_BYTES = 1_000_000;

export interface Op {
  /** Starts with the time, so that ids sort in the order written. */
  readonly id: string;
  readonly op: 'set' | 'remove' | 'add' | 'max' | 'min';
  readonly key: string;
  readonly value?: unknown;
  readonly version?: number;
}

export interface Entry {
  readonly op: Op;
  /** A player's id, or a login until the server has said whose that is. */
  readonly owner: string;
  /** The write that this one builds on. Once that is saved, its version is the one to replace. */
  readonly after?: string;
  /** It met a conflict, and is not sent again until that is resolved. */
  readonly held?: boolean;
}

export class Outbox {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  newId(): string {
    const last = this.#store.keys('outbox:').at(-1)?.slice('outbox:'.length, -16);
    const time = Math.max(Date.now(), parseInt(last ?? '0', 36) + 1 || 0);
    const random = crypto.getRandomValues(new BigUint64Array(1))[0];
    return time.toString(36).padStart(9, '0') + random.toString(16).padStart(16, '0');
  }

  get(id: string | undefined): Entry | undefined {
    const entry = this.#store.get<Entry>(`outbox:${id}`);
    return entry?.op ? entry : undefined;
  }

  /** Oldest first. */
  of(owner: string): Entry[] {
    const entries = this.#store.keys('outbox:').map((key) => this.get(key.slice('outbox:'.length)));
    return entries.filter((entry): entry is Entry => entry?.owner === owner);
  }

  queued(owner: string): Entry[] {
    return this.of(owner).filter((entry) => !entry.held);
  }

  put(entry: Entry): void {
    const key = `outbox:${entry.op.id}`;
    if (this.#store.set(key, entry)) return;
    // A cache can be fetched again, and a write cannot.
    this.#store.clear('cache:');
    this.#store.set(key, entry);
  }

  remove({ op }: Entry): void {
    this.#store.remove(`outbox:${op.id}`);
  }

  handOver(from: string, to: string): void {
    for (const entry of this.of(from)) this.put({ ...entry, owner: to });
  }

  /** The next writes to send. One that builds on another must wait for that one's version. */
  batch(owner: string, most = BATCH_WRITES): Entry[] {
    const batch: Entry[] = [];
    let bytes = 0;
    for (const entry of this.queued(owner).slice(0, most)) {
      bytes += bytesOf(entry.op);
      const waits = batch.some(({ op }) => op.id === entry.after);
      if (batch.length > 0 && (waits || bytes > BATCH_BYTES)) break;
      batch.push(entry);
    }
    return batch;
  }
}

export function isStat({ op }: Pick<Op, 'op'>): boolean {
  return op !== 'set' && op !== 'remove';
}

export function bytesOf(value: unknown): number {
  return new TextEncoder().encode(JSON.stringify(value)).length;
}
