// One solo run, from its ticket to its verdict.

import type { RoomError } from '../client/error';
import { toBase64 } from '../client/wasm';
import type { Dealt } from './boards';
import { NAME_REFUSALS } from './outbox';
import type { Outbox } from './outbox';
import type { Run, Signature, Verdict } from './types';
import { fill } from '../players/ui/texts';
import { textsOf } from './ui/texts';
import type { Venue } from './venue';

/** What ranks a run, or why nothing does. */
export type Entry =
  { readonly ticket: Dealt; readonly outbox: Outbox } | { readonly error: RoomError };

/** What a run needs of the room that it is in. */
export interface Runway {
  /** Its file as it is now. */
  serialize(): Uint8Array<ArrayBuffer>;
  /** Lets what is in flight land at once. */
  settle(): void;
  onChange(): void;
}

/** Implements `Run`, which has the documentation. */
export class OpenRun implements Run {
  readonly ranked: boolean;
  readonly name: string;
  ended = false;
  settled = false;
  score: number | null = null;
  submission: Run['submission'] = 'none';
  verdict: Verdict | null = null;
  error: RoomError | null;

  readonly #venue: Venue;
  readonly #entry: Entry;
  readonly #runway: Runway;
  /** Set once another run has taken its place in the engine. */
  #file: Uint8Array<ArrayBuffer> | undefined;
  #submitted: Promise<Verdict> | undefined;

  constructor(venue: Venue, entry: Entry, runway: Runway) {
    [this.#venue, this.#entry, this.#runway] = [venue, entry, runway];
    this.ranked = 'ticket' in entry;
    this.name = 'ticket' in entry ? (entry.outbox.lastName ?? entry.ticket.lastName) : '';
    this.error = 'error' in entry ? entry.error : null;
  }

  serialize(): Uint8Array<ArrayBuffer> {
    return this.#file?.slice() ?? this.#runway.serialize();
  }

  retire(): void {
    this.#runway.settle();
    this.#file = this.#runway.serialize();
  }

  submit(signature: Signature = {}): Promise<Verdict> {
    if (this.#submitted) return this.#submitted;
    const [entry, venue] = [this.#entry, this.#venue];
    if ('error' in entry) return Promise.reject(entry.error);
    this.#runway.settle();
    if (this.score === null) {
      return Promise.reject(
        venue.error('unfinished', 'A run can be submitted once its round is over.'),
      );
    }
    const { name, orOwnName } = signature;
    const claim = {
      run: toBase64(this.serialize()),
      score: this.score,
      name: name?.trim() || undefined,
      orOwnName,
    };
    [this.submission, this.error] = ['queued', null];
    this.#submitted = entry.outbox.submit(
      entry.ticket,
      claim,
      ({ verdict = null, error = null, isQueued }) => {
        [this.verdict, this.error] = [verdict, error];
        if (NAME_REFUSALS.includes(error?.code ?? '')) this.#askAgain();
        else if (!isQueued) this.#conclude();
        this.#runway.onChange();
      },
    );
    this.#runway.onChange();
    return this.#submitted;
  }

  #askAgain(): void {
    [this.submission, this.#submitted] = ['none', undefined];
    // The player has gone on to the next run, and must not lose this one for its name.
    if (this.#file) this.submit().catch(() => {});
  }

  #conclude(): void {
    const venue = this.#venue;
    this.submission = this.verdict ? 'accepted' : 'refused';
    if (this.error && (this.#file || venue.signs === 0)) {
      venue.notice(fill(textsOf(venue.site).refused, venue.explain(this.error)));
    }
  }
}
