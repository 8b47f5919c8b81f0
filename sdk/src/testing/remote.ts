// A room in the `tickroom testing` process, and the `world` that reaches into it.
// `crates/cli/src/testing.rs` is the other side.

import type { Program } from '../runtime/boot';
import type { Inspection } from '../runtime/inspection';
import type { Link } from '../runtime/link';
import type { Shapes } from '../runtime/shapes';
import { vectorAt } from '../runtime/values';
import { Channel } from './channel';

export interface News {
  readonly tick: number;
  readonly seat: number | null;
  readonly refusal: string | null;
  readonly effects: readonly {
    readonly effect: number;
    readonly tick: number;
    readonly at: readonly number[] | null;
    readonly payload: readonly number[];
  }[];
  readonly logs: readonly string[];
  readonly faults: readonly string[];
}

interface Built {
  readonly channel: Channel;
  readonly shapes: Shapes;
  readonly script: (link: Link) => Program & { inspect(shapes: Shapes): Inspection };
}

/** By folder, so that a file of tests builds its game once. */
const builds = new Map<string, Built>();
let lastRoom = 0;

function build(folder: string): Built {
  const channel = new Channel(folder);
  const { script, shapes } = channel.take<Record<'script' | 'shapes', string>>();
  const built = { channel, shapes: JSON.parse(shapes), script: new Function(`return ${script}`)() };
  builds.set(folder, built);
  return built;
}

export class Remote {
  readonly shapes: Shapes;
  readonly #room = ++lastRoom;
  readonly #channel: Channel;
  readonly #inspection: Inspection;

  constructor(folder: string, seed: number, bots: boolean) {
    const { channel, shapes, script } = builds.get(folder) ?? build(folder);
    channel.ask({ open: { room: this.#room, seed, bots } });
    this.shapes = shapes;
    this.#channel = channel;
    const program = script(this.#link());
    program.start(shapes);
    this.#inspection = program.inspect(shapes);
  }

  get world(): object {
    return this.#inspection.world;
  }

  order(order: object): News {
    const news = this.#channel.ask<News>({ order: { room: this.#room, order } });
    this.#inspection.moveTo(news.tick);
    return news;
  }

  #link(): Link {
    const io = new Float64Array(this.shapes.ioLength);
    const call: Link['call'] = (op, ...args) => {
      const pushed = Array.from(io.subarray(0, op === this.shapes.calls.Push ? args[0] : 0), text);
      const request = { room: this.#room, op, args: args.map(text), io: pushed };
      const answered = this.#channel.ask<{ answer: string; io: string[] }>({ call: request });
      if (op !== this.shapes.calls.Math) io.fill(0).set(answered.io.map(Number));
      return Number(answered.answer);
    };
    return {
      io,
      call,
      callForVector(op, id, word, axes) {
        const answer = call(op, id, word, axes);
        return answer === 0 ? Object.freeze(vectorAt(io, 0, axes)) : answer;
      },
      // No handler runs on this side.
      report: () => {},
      log: () => {},
    };
  }
}

/** JSON has no infinities. */
function text(number = 0): string {
  return Object.is(number, -0) ? '-0' : String(Number(number));
}
