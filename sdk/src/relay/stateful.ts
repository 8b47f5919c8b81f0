// A player's or an object's state: this page's own while it writes it, and else played back.

import type { Doc, Item } from './channel';
import { Playback, stampNow } from './playback';
import type { Clock } from './playback';
import { blend, Parts, putTogether } from './state';
import type { Coding, Plain, Shaped } from './state';

/** How long the picture takes to pass from one writer's version to the next one's. */
const FADE_MS = 250;

export class Stateful {
  /** As the server last said, or zero if it has said nothing. */
  term = 0;

  readonly #coding: Coding;
  readonly #playback: Playback;
  #own: Shaped | undefined;
  #fade: { readonly from: Plain; readonly at: number } | undefined;
  #stamp: number | undefined;
  #jumps = { heard: 0, written: 0 };

  constructor(coding: Coding, periodMs: number) {
    this.#coding = coding;
    this.#playback = new Playback(periodMs);
  }

  get raw(): Plain | undefined {
    return (this.#own ?? this.#playback.latest)?.value;
  }

  get smoothed(): Plain | undefined {
    const now = performance.now();
    const state = this.#own ?? this.#playback.read(now);
    const left = this.#fade ? 1 - (now - this.#fade.at) / FADE_MS : 0;
    if (!state || left <= 0) return state?.value;
    return blend(state, this.#fade!.from, left * left * (3 - 2 * left)).value;
  }

  /** `clock` is that of the item's owner. */
  hear({ term, doc }: Item, clock: Clock | undefined): void {
    const isNewTerm = term !== this.term;
    const isTeleport = doc.jumps !== this.#jumps.heard;
    this.term = term;
    if (!isNewTerm && doc.stamp === this.#stamp && !isTeleport) return;
    [this.#stamp, this.#jumps.heard] = [doc.stamp, doc.jumps];
    const state = putTogether(doc.shape, doc.leaves);
    if (!state) return;
    if (isTeleport && !this.#own) this.#fade = undefined;
    else if (isNewTerm && !this.#own) this.#beginFade();
    // The first state of a term may be the last owner's, by their clock.
    const lateness = isNewTerm ? 0 : (clock?.latenessOf(doc.stamp) ?? 0);
    this.#playback.add(state, performance.now(), lateness, isTeleport);
  }

  /** Gives `send` the state with these changes, and keeps it if that returns true. */
  write(changes: object, isTeleport: boolean, send: (doc: Doc) => boolean): boolean {
    if (typeof changes !== 'object' || changes === null || Array.isArray(changes)) {
      throw new TypeError('a state must be an object, such as { x, y }');
    }
    const state = new Parts({ ...this.raw, ...changes }, this.#coding);
    const jumps =
      ((this.#own ? this.#jumps.written : this.#jumps.heard) + Number(isTeleport)) % 256;
    const { leaves } = state;
    if (!send({ shape: state.text, stamp: stampNow(), jumps, leaves })) return false;
    if (isTeleport) this.#fade = undefined;
    else if (!this.#own) this.#beginFade();
    [this.#own, this.#jumps.written] = [state, jumps];
    return true;
  }

  /** This page writes it no longer. What it wrote `stands` unless it never had the right to. */
  giveUp(stands: boolean): void {
    if (!this.#own) return;
    this.#beginFade();
    if (stands) {
      this.#playback.rest(this.#own);
      this.#jumps.heard = this.#jumps.written;
    }
    this.#own = undefined;
  }

  #beginFade(): void {
    const from = this.smoothed;
    this.#fade = from && { from, at: performance.now() };
  }
}
