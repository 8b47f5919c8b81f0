// Sends the outbox to the server, tries again until that works, and acts on each result.

import type { RoomError } from '../client/error';
import { Cache } from './cache';
import type { Stored } from './cache';
import { backoffMs, codeOf, isPassing } from './http';
import { DEVICE } from './identity';
import type { Caller, Identity } from './identity';
import type { Entry, Outbox } from './outbox';
import type { Me, Written } from './types';

export interface Result {
  readonly version?: number;
  readonly value?: number;
  readonly conflict?: Stored;
  readonly error?: string;
  readonly message?: string;
}

export type Outcome = Written | RoomError;

export class Sender {
  readonly #identity: Identity;
  readonly #outbox: Outbox;
  readonly #onOutcome: (entry: Entry, outcome: Outcome) => void;
  #turn: Promise<unknown> = Promise.resolve();
  /** A flush that has not begun, which later writes can share. */
  #next: Promise<void> | undefined;
  #failures = 0;
  #willRetry = false;

  constructor(
    identity: Identity,
    outbox: Outbox,
    onOutcome: (entry: Entry, outcome: Outcome) => void,
  ) {
    this.#identity = identity;
    this.#outbox = outbox;
    this.#onOutcome = onOutcome;
    identity.onLearnt.add((me, login) => {
      // What was written as this device's guest follows them into an account.
      for (const former of [login, DEVICE, me.merge?.guest]) {
        if (former) outbox.handOver(former, me.id);
      }
      if (outbox.queued(me.id).length > 0) this.nudge();
    });
    addEventListener('online', () => this.nudge());
  }

  /** Sends the outbox, then runs `read`. Taking turns keeps an answer from predating a write. */
  afterSending<T>(read: (caller: Caller, me: Me) => Promise<T>, onStart?: () => void): Promise<T> {
    const result = this.#turn.then(async () => {
      onStart?.();
      return read(...(await this.#drainOrRetry()));
    });
    this.#turn = result.catch(() => {});
    return result;
  }

  flush(): Promise<void> {
    return (this.#next ??= this.afterSending(
      async () => {},
      () => (this.#next = undefined),
    ));
  }

  /** A flush that nobody waits for. */
  nudge(): void {
    this.flush().catch(() => {});
  }

  async #drainOrRetry(): Promise<[Caller, Me]> {
    try {
      const drained = await this.#drain();
      this.#failures = 0;
      return drained;
    } catch (error) {
      // An expired JWT passes too, once `auth` gives a newer one.
      if (isPassing(error) || codeOf(error) === 'bad-auth') this.#retryLater();
      throw error;
    }
  }

  #retryLater(): void {
    if (this.#willRetry) return;
    this.#willRetry = true;
    setTimeout(() => {
      this.#willRetry = false;
      this.nudge();
    }, backoffMs(this.#failures++));
  }

  async #drain(): Promise<[Caller, Me]> {
    let most: number | undefined;
    for (let rechecked = false; ;) {
      const [caller, me] = await this.#identity.identify();
      const batch = this.#outbox.batch(me.id, most);
      if (batch.length === 0) return [caller, me];
      try {
        const body = { player: me.id, ops: batch.map((entry) => entry.op) };
        const answer = await this.#identity.callAs<{ results: Result[] }>(
          caller,
          'saves/write',
          body,
        );
        batch.forEach((entry, index) => this.#settle(entry, answer.results[index]));
      } catch (error) {
        const { code, message } = error as RoomError;
        if (code === 'not-found' && !rechecked) {
          // The login has become another player's.
          rechecked = true;
          await this.#identity.refresh();
        } else if (code === 'bad-request' || code === 'too-large') {
          // One write that the server cannot read must not hold up the rest for ever.
          if (batch.length === 1) this.#settle(batch[0], { error: code, message });
          most = 1;
        } else throw error;
      }
    }
  }

  #settle(sent: Entry, result: Result): void {
    const outbox = this.#outbox;
    const { op } = sent;
    const entry = outbox.get(op.id);
    const cache = new Cache(this.#identity.store, sent.owner);
    const followers = outbox.of(sent.owner).filter(({ after }) => after === op.id);
    const { conflict, error } = result;
    // Another tab may have had the answer first, and even have resolved the conflict.
    const isCurrent = entry !== undefined && entry.op.version === op.version;
    const isRemovedAlready = op.op === 'remove' && conflict?.version === 0;

    if (error) {
      outbox.remove(sent);
      this.#onOutcome(sent, new this.#identity.site.RoomError(error, result.message ?? error));
    } else if (conflict && !isRemovedAlready) {
      cache.read(op.key, conflict);
      // A later write has all that this one had, and will meet the same conflict.
      if (followers.length > 0) outbox.remove(sent);
      else if (isCurrent) outbox.put({ ...entry, held: true });
      this.#onOutcome(sent, 'conflict');
    } else {
      const version = (conflict ?? result).version;
      if (entry) cache.written(op, { ...result, version });
      for (const next of followers) {
        const isChecked = next.op.version !== undefined;
        outbox.put({ owner: next.owner, op: isChecked ? { ...next.op, version } : next.op });
      }
      outbox.remove(sent);
      this.#onOutcome(sent, 'saved');
    }
  }
}
