// A replay on a stage.

import type { OpenRoom } from '../client/room';
import type { OpenOptions } from '../client/types';
import { readText } from '../runtime/values';
import { showGhost } from './pointer';
import type { Act, Stage } from './stage';
import type { Playback, SoloOptions } from './types';
import { showBar } from './ui/bar';
import type { Venue } from './venue';

export interface Show {
  /** A solo run's, or else the film of a server's round. */
  readonly file: Uint8Array;
  readonly isFilm: boolean;
  readonly link: string | null;
  /** Whom to follow at first. */
  readonly seat: number;
}

type Options = OpenOptions & Pick<SoloOptions, 'pointer'>;

/** How long a seek winds before it draws and lets the page go on. */
const WINDING_MS = 30;

/** Implements `Playback`, which has the documentation. */
export class Showing implements Act, Playback {
  readonly duration: number;
  readonly close: () => void;

  readonly #venue: Venue;
  readonly #stage: Stage;
  readonly #options: Options;
  readonly #link: string | null;
  readonly #life = new AbortController();
  /** A film is what a watcher saw, so the view is to take itself for one. */
  readonly #isFilm: boolean;
  readonly #tickRate: number;
  /** In ticks. */
  readonly #first: number;
  readonly #last: number;
  #position: number;
  #isSeek = true;
  #paused = false;
  #speed = 1;
  #following: number | null;
  #room: OpenRoom | undefined;
  #moveGhost: ReturnType<typeof showGhost> | undefined;
  #updateBar: (() => void) | undefined;

  constructor(venue: Venue, stage: Stage, options: Options, show: Show, close: () => void) {
    const { engine } = stage;
    engine.giveBytes(show.file);
    const [isShown, next] = [engine.exports.show(Number(show.isFilm)), engine.takeNumbers()];
    if (!isShown) throw venue.error('bad-replay', `This cannot be shown: ${readText(next)}.`);
    [this.#venue, this.#stage, this.#options, this.#tickRate] = [
      venue,
      stage,
      options,
      engine.game.shapes.tickRate,
    ];
    [this.#isFilm, this.#first, this.#last] = [show.isFilm, next(), next()];
    [this.#position, this.#following, this.#link] = [this.#first, show.seat, show.link];
    this.duration = (this.#last - this.#first) / this.#tickRate;
    this.close = () => void (this.#life.signal.aborted || close());
  }

  enter(room: OpenRoom): void {
    const { signal } = this.#life;
    this.#room = Object.assign(room, {
      replay: this,
      seat: this.#isFilm ? null : this.#following,
      epoch: room.epoch + 1,
    });
    this.#stage.signal.addEventListener('abort', () => this.dismiss(), { signal });
    this.#moveGhost = showGhost(this.#options.pointer, signal);
    this.#stage.put(this);
    if (this.#options.controls !== false)
      this.#updateBar = showBar(this.#venue, room, this, signal);
  }

  /** Takes down what it has put on the page. */
  dismiss(): void {
    this.#life.abort();
  }

  get link(): string | null {
    if (!this.#link) return null;
    const link = new URL(this.#link);
    if (this.#following) link.searchParams.set('follow', String(this.#following));
    return link.href;
  }

  get seconds(): number {
    return (this.#position - this.#first) / this.#tickRate;
  }

  set seconds(seconds: number) {
    const position = this.#first + within(seconds, 0, this.duration) * this.#tickRate;
    // The effects on the way are skipped, so there is nothing to gain from landing between ticks.
    [this.#position, this.#isSeek] = [Math.round(position), true];
    this.#redraw();
  }

  get seeking(): boolean {
    return this.#isSeek;
  }

  get paused(): boolean {
    return this.#paused;
  }

  set paused(paused: boolean) {
    if (!paused && this.#position === this.#last) this.seconds = 0;
    this.#paused = paused;
    this.#redraw();
  }

  get speed(): number {
    return this.#speed;
  }

  set speed(speed: number) {
    this.#speed = within(speed, 1 / 16, 16);
    this.#redraw();
  }

  get following(): number | null {
    return this.#following;
  }

  set following(seat: number | null) {
    this.#following = seat;
    if (this.#room?.replay === this && !this.#isFilm) this.#room.seat = seat;
    this.#redraw();
  }

  advance(ms: number): void {
    if (this.#paused || this.#isSeek || this.#venue.curtains > 0) return;
    const ticks = (ms / 1000) * this.#speed * this.#tickRate;
    this.#position = Math.min(this.#position + ticks, this.#last);
    if (this.#position < this.#last) return;
    this.#paused = true;
    this.#stage.screen.notify();
  }

  draw(): void {
    const [isSeek, reached] = [this.#isSeek, this.#isSeek ? this.#wind() : null];
    this.#stage.engine.exports.draw_showing(
      reached ?? this.#position,
      Number(isSeek),
      this.#following ?? -1,
    );
    this.#isSeek = reached !== null;
    if (isSeek && !this.#isSeek) this.#stage.screen.notify();
  }

  /** Returns the tick that the time was enough for, or null if it was for the whole way. */
  #wind(): number | null {
    const until = performance.now() + WINDING_MS;
    for (;;) {
      const reached = this.#stage.engine.exports.wind_showing(this.#position);
      if (reached < 0) return null;
      if (performance.now() >= until) return reached;
    }
  }

  drawn(): void {
    const { engine } = this.#stage;
    const [touch, next] = [engine.exports.pointer_at(this.#position), engine.takeNumbers()];
    this.#moveGhost?.(touch, next(), next());
    // It reads the room, which must not happen while that is being drawn.
    if (this.#updateBar) queueMicrotask(this.#updateBar);
  }

  #redraw(): void {
    if (this.#life.signal.aborted) return;
    this.#stage.draw();
    this.#stage.screen.notify();
  }
}

function within(number: number, least: number, most: number): number {
  if (typeof number !== 'number' || Number.isNaN(number))
    throw new TypeError(`${number} is not a number`);
  return Math.min(Math.max(number, least), most);
}
