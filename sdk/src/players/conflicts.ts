// Conflicts of both kinds: writes held in the outbox, and what a merge has left on the server.

import { Cache } from './cache';
import type { Stored } from './cache';
import { backoffMs, codeOf, isPassing } from './http';
import type { Identity } from './identity';
import type { Entry, Outbox } from './outbox';
import type { Base } from './saves';
import type { Result, Sender } from './sender';
import type { Choice, Conflict, ConflictHandler } from './types';

interface Unmerged {
  readonly id: string;
  readonly key: string;
  readonly guest: unknown;
  readonly account: unknown;
  readonly version: number;
}

/** `tag` differs once the server's side has changed, which makes it a new question. */
type Tagged = Conflict & { readonly tag: string };

/** The page has settled a key, so its next write builds on the outcome. */
type OnSettled = (owner: string, key: string, base: Base) => void;

export class Conflicts {
  readonly #identity: Identity;
  readonly #outbox: Outbox;
  readonly #sender: Sender;
  readonly #onSettled: OnSettled;
  readonly #offered = new Set<string>();
  #handler: ConflictHandler | undefined;
  #offering: Promise<void> = Promise.resolve();

  constructor(identity: Identity, outbox: Outbox, sender: Sender, onSettled: OnSettled) {
    this.#identity = identity;
    this.#outbox = outbox;
    this.#sender = sender;
    this.#onSettled = onSettled;
    identity.onLearnt.add((me) => {
      if (me.conflicts > 0 || outbox.of(me.id).some((entry) => entry.held)) this.offer();
    });
  }

  list(): Promise<Tagged[]> {
    return this.#sender.afterSending(async (_, me) => {
      const conflicts: Tagged[] = [];
      if (me.conflicts > 0) {
        const answer = await this.#identity.callFor<{ conflicts: Unmerged[] }>(
          me.id,
          'conflicts/list',
          {},
        );
        conflicts.push(...answer.conflicts.map((one) => this.#ofMerge(me.id, one)));
      }
      for (const entry of this.#outbox.of(me.id)) {
        if (entry.held) conflicts.push(await this.#ofWrite(entry));
      }
      return conflicts;
    });
  }

  handleWith(handler: ConflictHandler): () => void {
    this.#handler = handler;
    this.#offered.clear();
    this.offer();
    return () => {
      if (this.#handler === handler) this.#handler = undefined;
    };
  }

  /** Puts to the handler, one at a time, each conflict that it has not seen. */
  offer(failures = 0): void {
    this.#offering = this.#offering
      .then(() => this.#offerAll())
      .catch((error) => {
        if (isPassing(error)) setTimeout(() => this.offer(failures + 1), backoffMs(failures));
        else console.error(error);
      });
  }

  async #offerAll(): Promise<void> {
    if (!this.#handler) return;
    for (const conflict of await this.list()) {
      if (this.#offered.has(conflict.tag)) continue;
      this.#offered.add(conflict.tag);
      try {
        const choice = await this.#handler?.(conflict);
        if (choice !== undefined) await conflict.resolve(choice);
      } catch (error) {
        if (isPassing(error)) {
          this.#offered.delete(conflict.tag);
          throw error;
        }
        reportError(error);
      }
    }
  }

  async #ofWrite(held: Entry): Promise<Tagged> {
    const { owner, op } = held;
    const { id, key } = op;
    const theirs = await this.#identity.callFor<Stored>(owner, 'saves/get', { key });
    const { version } = theirs;
    const resolve = async (choice: Choice): Promise<void> => {
      const chosen = checked(choice);
      // Another tab has resolved it, or a later write has taken its place.
      if (!this.#outbox.get(id)?.held) return;
      new Cache(this.#identity.store, owner).read(key, theirs);
      if (chosen === 'theirs') {
        this.#outbox.remove(held);
        return this.#onSettled(owner, key, { version });
      }
      // It keeps its id, so that if two tabs resolve it at once, only one counts.
      const change = chosen === 'mine' ? {} : { op: 'set' as const, value: chosen.value };
      this.#outbox.put({ owner, op: { ...op, ...change, version } });
      this.#onSettled(owner, key, { version, after: id });
      await this.#sender.flush().catch(() => {});
    };
    const mine = op.value ?? null;
    return { kind: 'version', key, mine, theirs: theirs.value, resolve, tag: `${id}:${version}` };
  }

  #ofMerge(owner: string, { id, key, guest, account, version }: Unmerged): Tagged {
    const resolve = async (choice: Choice): Promise<void> => {
      const chosen = checked(choice);
      const how =
        typeof chosen === 'object' ? chosen : { keep: chosen === 'mine' ? 'guest' : 'account' };
      const result = await this.#identity
        .callFor<Result>(owner, 'conflicts/resolve', { id, version, ...how })
        // Another tab or device has resolved it.
        .catch((error) => (codeOf(error) === 'not-found' ? undefined : Promise.reject(error)));
      if (result?.error) throw new this.#identity.site.RoomError(result.error, result.message!);
      if (result && !result.conflict) {
        const value =
          typeof chosen === 'object' ? chosen.value : { mine: guest, theirs: account }[chosen];
        const settled = { value, version: result.version! };
        new Cache(this.#identity.store, owner).read(key, settled);
        this.#onSettled(owner, key, { version: settled.version });
      }
      await this.#identity.refresh();
    };
    return { kind: 'merge', key, mine: guest, theirs: account, resolve, tag: `${id}:${version}` };
  }
}

/** A handler that returns the merged value itself would otherwise save nothing in its place. */
function checked(choice: Choice): Choice {
  if (choice === 'mine' || choice === 'theirs') return choice;
  if (choice?.value !== undefined) return { value: choice.value };
  throw new TypeError("A conflict is resolved with 'mine', 'theirs' or { value }");
}
