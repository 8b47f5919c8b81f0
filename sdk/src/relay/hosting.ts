// What a page does while it is the host: taking over from a checkpoint, and ticking.

import type { Context } from './players';
import { fromJson, toJson } from './values';

/** A host that has heard nothing for this long is about to be replaced, so it stands still. */
const CUT_OFF_MS = 2500;
/** After a hitch, no more than this is caught up. A hidden tab's timers come once a second. */
const CATCH_UP_MS = { shown: 250, hidden: 1100 };

/** Something that runs only on the host. It returns what stops it. */
type Duty = () => unknown;

export class Hosting {
  isHost = false;
  /** As JSON. */
  checkpoint = '';

  readonly #context: Context;
  readonly #duties = new Map<Duty, unknown>();

  constructor(context: Context) {
    this.#context = context;
  }

  become(isHost: boolean): void {
    if (isHost === this.isHost) return;
    this.isHost = isHost;
    for (const duty of this.#duties.keys()) this.#settle(duty);
  }

  save(value: unknown): boolean {
    const shape = toJson(value);
    const isTaken = this.#context.channel.set('checkpoint', {
      shape,
      stamp: 0,
      jumps: 0,
      leaves: [],
    });
    if (isTaken) this.checkpoint = shape;
    return isTaken;
  }

  onHost(start: (checkpoint: unknown) => unknown): () => void {
    return this.#add(() => start(fromJson(this.checkpoint)));
  }

  onTick(hz: number, tick: (dt: number) => void): () => void {
    if (!(hz > 0 && hz <= 240))
      throw new RangeError('`onHostTick` takes a rate above 0, up to 240');
    const periodMs = 1000 / hz;
    const duty = (): Duty => {
      let dueAt = performance.now() + periodMs;
      const run = (): void => {
        const now = performance.now();
        dueAt = Math.max(dueAt, now - CATCH_UP_MS[document.hidden ? 'hidden' : 'shown']);
        const count = Math.max(0, Math.floor((now - dueAt) / periodMs) + 1);
        dueAt += count * periodMs;
        // Before the ticks, so that one which throws does not end them.
        timer = setTimeout(run, Math.ceil(dueAt - now));
        if (now - this.#context.channel.heardAt > CUT_OFF_MS) return;
        for (let done = 0; done < count && this.isHost && this.#duties.has(duty); done++)
          tick(1 / hz);
      };
      let timer = setTimeout(run, periodMs);
      return () => clearTimeout(timer);
    };
    return this.#add(duty);
  }

  #add(duty: Duty): () => void {
    this.#duties.set(duty, undefined);
    this.#settle(duty);
    return () => {
      const stop = this.#duties.get(duty);
      this.#duties.delete(duty);
      if (typeof stop === 'function') stop();
    };
  }

  /** In tasks of their own, once the frame that changed the host has been told in full. */
  #settle(duty: Duty): void {
    const { isHost } = this;
    queueMicrotask(() => {
      if (!this.#duties.has(duty)) return;
      const stop = this.#duties.get(duty);
      this.#duties.set(duty, undefined);
      if (isHost) this.#duties.set(duty, duty());
      else if (typeof stop === 'function') stop();
    });
  }
}
