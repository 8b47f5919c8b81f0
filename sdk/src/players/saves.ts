// `saves`: reads that see the outbox, and writes that say which version they replace.

import type { RoomError } from '../client/error';
import { Cache, listAfter, statsAfter } from './cache';
import type { Stats, Stored } from './cache';
import { Conflicts } from './conflicts';
import { isPassing } from './http';
import type { Identity } from './identity';
import { BATCH_BYTES, MOST_WRITES, Outbox, bytesOf, isStat } from './outbox';
import type { Entry, Op } from './outbox';
import { Sender } from './sender';
import type { Outcome } from './sender';
import type {
  Conflict,
  ConflictHandler,
  Save,
  SaveList,
  Saves,
  WriteOptions,
  Written,
} from './types';

/** What a page's next write of a key builds on: a version, or a write that was made on top of it. */
export interface Base {
  readonly version: number;
  readonly after?: string;
}

type RefusalListener = (error: RoomError, key: string, value: unknown) => void;

interface Reading {
  readonly owner: string;
  readonly cache: Cache;
  readonly queued: Op[];
  /** Why the server could not be asked. */
  readonly failure?: unknown;
}

export class CloudSaves implements Saves {
  readonly outbox: Outbox;

  readonly #identity: Identity;
  readonly #sender: Sender;
  readonly #conflicts: Conflicts;
  /** By owner and key. It is the page's own, so that one tab's write is news to another. */
  readonly #bases = new Map<string, Base>();
  /** By id: the writes whose callers are still waiting. */
  readonly #outcomes = new Map<string, Outcome>();
  /** By owner and key: the held write whose caller was told `'conflict'`, and so can write anew. */
  readonly #told = new Map<string, string>();
  readonly #refusalListeners = new Set<RefusalListener>();
  /** Keeps calls in order while `auth` answers. */
  #filing: Promise<unknown> = Promise.resolve();

  constructor(identity: Identity) {
    this.#identity = identity;
    this.outbox = new Outbox(identity.store);
    this.#sender = new Sender(identity, this.outbox, (...news) => this.#hear(...news));
    this.#conflicts = new Conflicts(identity, this.outbox, this.#sender, (owner, key, base) => {
      this.#bases.set(`${owner}:${key}`, base);
    });
    identity.onLearnt.add((me, login) => {
      for (const [name, base] of this.#bases) {
        const former = [login, me.merge?.guest].find((owner) => name.startsWith(`${owner}:`));
        if (former === undefined) continue;
        this.#bases.delete(name);
        this.#bases.set(me.id + name.slice(former.length), base);
      }
    });
    if (identity.store.keys('outbox:').length > 0) this.#sender.nudge();
  }

  async get<T>(key: string): Promise<Save<T>> {
    const { owner, cache, queued, failure } = await this.#read<Stored>(
      'saves/get',
      { key },
      (into, stored) => into.read(key, stored),
    );
    const stored = cache.get(`key:${key}`);
    const last = queued.findLast((op) => op.key === key && !isStat(op));
    // That there was no save when the device last asked does not mean that there is none.
    if (failure && !last && !stored?.version) throw failure;
    const version = stored?.version ?? 0;
    this.#bases.set(`${owner}:${key}`, { version: last?.version ?? version, after: last?.id });
    const value = ((last ?? stored)?.value ?? null) as T | null;
    return { value, version, queued: last !== undefined, offline: failure !== undefined };
  }

  async list(prefix = ''): Promise<SaveList> {
    const { cache, queued, failure } = await this.#read<SaveList>('saves/list', {}, (into, list) =>
      into.set('list', list),
    );
    const stored = cache.get('list');
    if (!stored || (failure && stored.keys.length === 0)) throw failure;
    const list = queued.reduce(listAfter, stored);
    return { ...list, keys: list.keys.filter(({ key }) => key.startsWith(prefix)) };
  }

  async stats(): Promise<Stats> {
    const { cache, queued, failure } = await this.#read<{ stats: Stats }>(
      'stats/list',
      {},
      (into, { stats }) => into.set('stats', stats),
    );
    const stored = cache.get('stats');
    if (!stored) throw failure;
    return queued.reduce(statsAfter, stored);
  }

  set(key: string, value: unknown, options?: WriteOptions): Promise<Written> {
    return this.#write('set', key, value, options);
  }

  remove(key: string, options?: WriteOptions): Promise<Written> {
    return this.#write('remove', key, undefined, options);
  }

  add(stat: string, value: number): Promise<Written> {
    return this.#write('add', stat, value);
  }

  max(stat: string, value: number): Promise<Written> {
    return this.#write('max', stat, value);
  }

  min(stat: string, value: number): Promise<Written> {
    return this.#write('min', stat, value);
  }

  async flush(): Promise<void> {
    await this.#filing;
    return this.#sender.flush();
  }

  conflicts(): Promise<Conflict[]> {
    return this.#conflicts.list();
  }

  onConflict(handler: ConflictHandler): () => void {
    return this.#conflicts.handleWith(handler);
  }

  onRefused(listener: RefusalListener): () => void {
    this.#refusalListeners.add(listener);
    return () => void this.#refusalListeners.delete(listener);
  }

  /** Brings the cache up to date with one call, if the server can be reached. */
  async #read<T>(
    call: string,
    body: object,
    keep: (cache: Cache, answer: T) => void,
  ): Promise<Reading> {
    const reading = (owner: string, failure?: unknown): Reading => ({
      owner,
      cache: new Cache(this.#identity.store, owner),
      queued: this.outbox.queued(owner).map((entry) => entry.op),
      failure,
    });
    await this.#filing;
    try {
      return await this.#sender.afterSending(async (caller, me) => {
        const answer = await this.#identity.callAs<T>(caller, call, body);
        const read = reading(me.id);
        keep(read.cache, answer);
        return read;
      });
    } catch (error) {
      if (!isPassing(error)) throw error;
      return reading(await this.#identity.owner(), error);
    }
  }

  async #write(
    op: Op['op'],
    key: string,
    given: unknown,
    options?: WriteOptions,
  ): Promise<Written> {
    const value = this.#checked(op, key, given);
    // A view that saves what its player does cannot tell that it is showing someone else.
    if (this.#identity.site.room?.replay) return 'skipped';
    const filed = this.#filing.then(async () => {
      const owner = await this.#identity.owner();
      return this.#file(owner, { id: this.outbox.newId(), op, key, value }, options?.version);
    });
    this.#filing = filed.catch(() => {});
    const id = await filed;
    const failure = await this.#sender.flush().catch((error: unknown) => error);
    const outcome = this.#outcomes.get(id)!;
    this.#outcomes.delete(id);
    if (typeof outcome !== 'string') throw outcome;
    const entry = this.outbox.get(id);
    if (entry?.held) {
      this.#told.set(`${entry.owner}:${key}`, id);
      return 'conflict';
    }
    if (outcome !== 'queued' || failure) return outcome;
    // Another tab has sent it, or the page is someone else's by now.
    return entry ? 'queued' : 'saved';
  }

  /** A copy of the value. What is sure to be refused is refused now, even offline. */
  #checked(op: Op['op'], key: string, value: unknown): unknown {
    if (typeof key !== 'string' || key === '') this.#refuse('bad-key', 'A key must be some text.');
    if (key.startsWith('server:')) this.#refuse('server-key', `Only rules can write ${key}.`);
    if (op === 'remove') return undefined;
    if (isStat({ op }) && !Number.isFinite(value)) {
      this.#refuse('bad-value', `The stat ${key} takes a finite number.`);
    }
    let copy: unknown;
    try {
      copy = JSON.parse(JSON.stringify(value));
    } catch {
      this.#refuse('bad-value', `JSON cannot hold the value for ${key}.`);
    }
    if (bytesOf(copy) > BATCH_BYTES)
      this.#refuse('too-large', `The value for ${key} is too large.`);
    return copy;
  }

  #file(owner: string, op: Op, wanted: WriteOptions['version']): string {
    if (this.outbox.queued(owner).length >= MOST_WRITES) {
      this.#refuse('outbox-full', `${MOST_WRITES} writes are already waiting to be sent.`);
    }
    if (isStat(op)) {
      this.outbox.put({ owner, op });
    } else {
      let { version, after } = this.#baseOf(owner, op.key);
      if (typeof wanted === 'number' && wanted !== version) [version, after] = [wanted, undefined];
      // A write that is not on its way can be dropped, so a game may save as often as it likes.
      const earlier = this.outbox.get(after);
      const isSpare = earlier && (earlier.held || this.outbox.get(earlier.after));
      if (isSpare) after = earlier.after;
      if (wanted === 'any') this.outbox.put({ owner, op, after });
      else this.outbox.put({ owner, op: { ...op, version }, after });
      if (isSpare) this.outbox.remove(earlier);
      const superseded = this.outbox.get(this.#told.get(`${owner}:${op.key}`));
      if (superseded?.held) this.outbox.remove(superseded);
      this.#bases.set(`${owner}:${op.key}`, { version, after: op.id });
    }
    this.#outcomes.set(op.id, 'queued');
    return op.id;
  }

  #baseOf(owner: string, key: string): Base {
    const stored = new Cache(this.#identity.store, owner).get(`key:${key}`);
    const base = this.#bases.get(`${owner}:${key}`);
    if (base === undefined) {
      const last = this.outbox.queued(owner).findLast(({ op }) => op.key === key && !isStat(op));
      // A page that has not read a key may replace only what this device itself wrote.
      const own = stored?.by ? stored.version : 0;
      return { version: last?.op.version ?? own, after: last?.op.id };
    }
    if (base.after !== undefined && stored?.by === base.after) return { version: stored.version };
    return { ...base, version: this.outbox.get(base.after)?.op.version ?? base.version };
  }

  #hear({ op }: Entry, outcome: Outcome): void {
    if (outcome === 'conflict') this.#conflicts.offer();
    if (this.#outcomes.has(op.id)) return void this.#outcomes.set(op.id, outcome);
    if (typeof outcome === 'string') return;
    if (this.#refusalListeners.size === 0) console.error(`${op.key} was not saved.`, outcome);
    for (const listener of this.#refusalListeners) {
      queueMicrotask(() => listener(outcome, op.key, op.value));
    }
  }

  #refuse(code: string, message: string): never {
    throw new this.#identity.site.RoomError(code, message);
  }
}
