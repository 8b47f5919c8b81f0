// The submissions that have no verdict yet, kept on the device.
//
// Each is a storage item of its own. Any tab may send any of them, and two may send the same one,
// since the server gives a ticket one verdict.

import type { RoomError } from '../client/error';
import { backoffMs, isPassing, pause } from '../players/http';
import type { Identity } from '../players/identity';
import { fill } from '../players/ui/texts';
import type { Signature, Ticket, Verdict } from './types';
import { textsOf } from './ui/texts';
import type { Venue } from './venue';

/** A long run may take this long to upload and check. */
const PATIENCE_MS = 120_000;
const RATE_LIMIT_MS = 120_000;
/** As long as the server keeps a verdict after its ticket has expired. */
const GRACE_MS = 7 * 24 * 60 * 60 * 1000;
const PASSING = ['busy', 'signed-out', 'too-many-sockets', 'too-many-runs'];
export const NAME_REFUSALS = ['bad-name', 'name-reserved'];

export type Claim = Signature & { readonly score?: number } & ({ run: string } | { log: unknown });

interface Stored {
  readonly body: Claim & { readonly ticket: string };
  readonly expiresAt: number;
}

/** Hears of each try. A submission that `isQueued` will be tried again. */
export type Listener = (news: { verdict?: Verdict; error?: RoomError; isQueued: boolean }) => void;

export class Outbox {
  readonly #identity: Identity;
  readonly #venue: Venue;
  /** By key: what this page is sending, and the name that it is signed with. */
  readonly #sending = new Map<string, string | undefined>();
  /** The server judges one of a player's runs at a time. */
  #turn: Promise<unknown> = Promise.resolve();

  constructor(identity: Identity, venue: Venue) {
    this.#identity = identity;
    this.#venue = venue;
    this.#resume();
    identity.onLearnt.add(() => this.#resume());
  }

  /** What the last run was signed with, while the server may not know. */
  get lastName(): string | undefined {
    return [...this.#sending.values()].at(-1);
  }

  /** It is on the device when this returns, so a page may call it as it closes. */
  submit({ ticket, expiresAt }: Ticket, claim: Claim, listener?: Listener): Promise<Verdict> {
    const key = `run:${expiresAt}:${ticket.slice(-16)}`;
    const stored: Stored = { body: { ...claim, ticket }, expiresAt };
    if (!this.#identity.store.set(key, stored)) {
      this.#identity.store.clear('cache:');
      this.#identity.store.set(key, stored);
    }
    return new Promise((resolve, reject) => {
      void this.#send(key, stored, claim.orOwnName ?? false, (news) => {
        listener?.(news);
        if (news.verdict) resolve(news.verdict);
        else if (!news.isQueued || news.error?.code === 'too-many-runs') reject(news.error);
      });
    });
  }

  #resume(): void {
    const { store } = this.#identity;
    for (const key of store.keys('run:').sort()) {
      if (this.#sending.has(key)) continue;
      const stored = store.get<Stored>(key);
      if (!stored?.body || stored.expiresAt + GRACE_MS < Date.now()) store.remove(key);
      else
        void this.#send(key, stored, true, ({ error, isQueued }) => !isQueued && this.#tell(error));
    }
  }

  #tell(error: RoomError | undefined): void {
    if (!error || error.code === 'wrong-player') return;
    this.#venue.notice(fill(textsOf(this.#venue.site).earlierRefused, this.#venue.explain(error)));
  }

  /** After the first try nobody may be there to choose another name. */
  async #send(
    key: string,
    { body }: Stored,
    orOwnName: boolean,
    listener: Listener,
  ): Promise<void> {
    this.#sending.set(key, body.name);
    for (let failures = 0; ; failures++) {
      const attempt = this.#turn.then(() =>
        this.#post({ ...body, orOwnName: orOwnName || failures > 0 }),
      );
      this.#turn = attempt.catch(() => {});
      const news = await attempt.then(
        (verdict) => ({ verdict, error: undefined, isQueued: false }),
        (error: RoomError) => ({
          error,
          isQueued: isPassing(error) || PASSING.includes(error.code),
        }),
      );
      // Another player's run waits for them to sign in here again.
      if (!news.isQueued && news.error?.code !== 'wrong-player') this.#identity.store.remove(key);
      if (!news.isQueued) this.#sending.delete(key);
      listener(news);
      if (!news.isQueued) return;
      await pause(news.error?.code === 'too-many-runs' ? RATE_LIMIT_MS : backoffMs(failures));
    }
  }

  async #post(body: object): Promise<Verdict> {
    const patience = AbortSignal.timeout(PATIENCE_MS);
    const verdict = await this.#identity.call<Verdict>('../submit', body, patience);
    this.#venue.emit('scores');
    return { ...verdict, link: this.#venue.linkTo(verdict.replay) };
  }
}
