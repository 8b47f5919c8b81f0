// Implements `TestRoom` and `TestPlayer`, which have the documentation and the types.

import { numbering } from '../runtime/shapes';
import type { StructShape } from '../runtime/shapes';
import { encode, mismatch, read, refuseStrays, vectorAt } from '../runtime/values';
import type { News, Remote } from './remote';

interface AnySeat {
  readonly index: number;
  readonly body?: object;
}

interface AnyWorld {
  readonly seats: readonly AnySeat[];
  ticks(seconds: number): number;
}

/** `name` is what a stray key is called in the error. */
function stream(name: string, shape: StructShape, values: object): number[] {
  refuseStrays(name, shape, values);
  // The engine stores NaN as 0 too, and JSON has neither that nor infinities.
  const finite = (value: number): number => Math.max(-1e300, Math.min(1e300, value || 0));
  return encode(shape, values).map(finite);
}

export class OpenTestRoom {
  readonly world: AnyWorld;
  readonly #remote: Remote;
  readonly #effects: News['effects'][number][] = [];
  #joined = 0;

  constructor(remote: Remote) {
    this.#remote = remote;
    this.world = remote.world as AnyWorld;
    this.step();
  }

  join(name = `Player ${this.#joined + 1}`, chosen: object = {}): object {
    const { shapes } = this.#remote;
    if (typeof name !== 'string') throw mismatch('join', "the player's name first", name);
    const options = stream('option', shapes.options, chosen);
    const { seat: index } = this.#order({ join: { name, options } });
    const seat = this.world.seats.find((it) => it.index === index)!;
    let hasLeft = false;
    const order = (sort: string, details: object = {}): News => {
      if (hasLeft) throw new Error(`${name} has left the room.`);
      return this.#order({ [sort]: { seat: index, ...details } });
    };
    this.#joined += 1;
    return {
      seat,
      get body(): object {
        if (!seat.body) throw new Error(`${name} has no body now.`);
        return seat.body;
      },
      input(given: object): void {
        const values = stream('input', shapes.input, given);
        const named = shapes.input.fields.filter(({ key }) => Object.hasOwn(given, key));
        order('input', { values, spans: named.map(({ word, words }) => [word, words]) });
      },
      command(called: string, args: object = {}): void {
        const command = numbering('command', shapes.commands)(called);
        const numbers = stream('argument', shapes.commands[command], args);
        const { refusal } = order('command', { command, args: numbers });
        if (refusal !== null) throw new Error(refusal);
      },
      setAway(away: boolean): void {
        order('away', { away });
      },
      leave(): void {
        order('leave');
        hasLeft = true;
      },
    };
  }

  step(ticks = 1): void {
    if (!Number.isInteger(ticks) || ticks < 0) throw mismatch('step', 'a number of ticks', ticks);
    this.#order({ step: { ticks } });
  }

  stepSeconds(seconds: number): void {
    this.step(this.world.ticks(seconds));
  }

  stepUntil(condition: () => unknown, seconds = 600): void {
    for (let left = this.world.ticks(seconds); !condition(); left--) {
      if (left <= 0) throw new Error(`After ${seconds} s of play it is still not so: ${condition}`);
      this.step();
    }
  }

  effects(name: string): object[] {
    const { effects, dimensions } = this.#remote.shapes;
    const wanted = numbering('effect', effects)(name);
    const emitted = this.#effects.filter(({ effect }) => effect === wanted);
    return emitted.map(({ tick, at, payload }) => {
      let next = 0;
      const values = read(effects[wanted], () => payload[next++]) as object;
      return { ...values, at: at && vectorAt(at, 0, dimensions), tick };
    });
  }

  restart(): void {
    this.#order({ restart: {} });
  }

  #order(order: object): News {
    const news = this.#remote.order(order);
    for (const effect of news.effects) this.#effects.push(effect);
    for (const line of news.logs) console.log(line);
    if (news.faults.length > 0) throw new Error(news.faults[0]);
    return news;
  }
}
