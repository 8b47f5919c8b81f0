// Keeps a room running that has no server, in place of the client's `Driver`. What is on it at any
// time is an act: a solo run, or a replay.

import type { Drives, Joining, Screen } from '../client/driver';
import type { OpenRoom } from '../client/room';
import type { Engine } from '../client/wasm';
import type { HostEngine } from './engine';

/** A page that stalls for longer than this loses no more of the game. */
const LONGEST_FRAME_MS = 250;

export interface Act {
  /** Moves its own time on. */
  advance(ms: number): void;
  /** Leaves what to draw in the engine's numbers. */
  draw(): void;
  /** It may call the engine again. */
  drawn(): void;
  /** They take their arguments from the engine's numbers. A replay's room calls neither. */
  setInput?(values: readonly number[]): void;
  command?(command: number): number;
}

export class Stage implements Drives {
  readonly connection = { reached: true, authFailure: undefined, send() {}, close() {} };
  readonly engine: HostEngine;
  readonly #life = new AbortController();
  readonly signal = this.#life.signal;
  screen!: Screen;

  #act: Act | undefined;
  #begin = (): void => {};
  #passedAt = 0;
  #frameDrawn: unknown;

  constructor(engine: HostEngine) {
    this.engine = engine;
  }

  /** What a room needs to run on this stage. `begin` is to put on the first act. */
  offer(begin: (room: OpenRoom) => void): Pick<Joining, 'game' | 'engine' | 'drive'> {
    let given: readonly number[] = [];
    const giveNumbers = (numbers: readonly number[]): void =>
      this.engine.giveNumbers((given = numbers));
    const exports: Partial<Engine['exports']> = {
      set_input: () => this.pass()?.setInput?.(given),
      command: (command) => this.pass()!.command!(command),
      pose_at: this.engine.exports.pose_at,
      leave: () => {},
    };
    return {
      game: this.engine.game,
      engine: { ...this.engine, giveNumbers, exports: exports as Engine['exports'] },
      drive: (screen, room) => {
        this.screen = screen;
        this.#begin = () => begin(room);
        return this;
      },
    };
  }

  start(): void {
    this.#begin();
    const { signal } = this;
    const letGo = (): void => {
      this.#passedAt = performance.now();
      this.screen.releaseControls();
      this.engine.exports.release_controls();
    };
    document.addEventListener('visibilitychange', letGo, { signal });
    const frame = (): void => {
      if (signal.aborted) return;
      requestAnimationFrame(frame);
      this.catchUp();
    };
    requestAnimationFrame(frame);
  }

  /** Clears the screen for an act. */
  put(act: Act): void {
    [this.#act, this.#passedAt] = [act, performance.now()];
    this.screen.clear();
    this.draw();
    this.screen.notify();
  }

  /** Brings the act up to the present. */
  pass(): Act | undefined {
    const [then, now] = [this.#passedAt, performance.now()];
    this.#passedAt = now;
    if (!document.hidden) this.#act?.advance(Math.min(now - then, LONGEST_FRAME_MS));
    return this.#act;
  }

  draw(): void {
    if (!this.#act || this.signal.aborted) return;
    this.#act.draw();
    this.screen.draw(this.engine.takeNumbers(), performance.now());
    this.#act.drawn();
  }

  catchUp(): void {
    const frame = document.timeline.currentTime;
    if (frame === this.#frameDrawn || this.signal.aborted) return;
    this.#frameDrawn = frame;
    this.pass();
    this.draw();
  }

  recover(): boolean {
    return false;
  }

  stop(): void {
    this.#life.abort();
  }
}
