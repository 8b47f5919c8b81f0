// The people in a relay room: the roster's seats, each with a state.

import type { OpenRoom } from '../client/room';
import type { Channel, Item } from './channel';
import type { Emitter } from '../client/emitter';
import { Clock } from './playback';
import type { Plain } from './state';
import type { Stateful } from './stateful';
import type { SetOptions } from './types';

/** What the parts of a relay room share. */
export interface Context {
  readonly room: OpenRoom;
  readonly channel: Channel;
  readonly events: Emitter;
  newState(): Stateful;
}

interface Seated {
  readonly index: number;
  readonly name: string;
  readonly team: string | null;
  readonly away: boolean;
}

export class Player {
  seat: number;
  name = '';
  team: string | null = null;
  away = false;
  isMe = false;
  isHost = false;
  input: unknown;
  readonly #state: Stateful;

  constructor(seat: number, state: Stateful) {
    this.seat = seat;
    this.#state = state;
  }

  get state(): Plain | undefined {
    return this.#state.smoothed;
  }

  get stateRaw(): Plain | undefined {
    return this.#state.raw;
  }
}

interface Entry {
  readonly player: Player;
  readonly state: Stateful;
  readonly clock: Clock;
}

export class Players {
  readonly me: Player & { set(state: object, options?: SetOptions): void };
  all: readonly Player[] = [];

  readonly #context: Context;
  readonly #own: Entry;
  readonly #entries = new Map<number, Entry>();
  /** By seat, whoever had it last. What they sent before leaving may still arrive. */
  readonly #former = new Map<number, Player>();

  constructor(context: Context) {
    this.#context = context;
    const state = context.newState();
    this.me = Object.assign(new Player(context.room.seat ?? -1, state), {
      isMe: true,
      set: (changes: object, { teleport = false }: SetOptions = {}): void => {
        state.write(changes, teleport, (doc) => context.channel.set('me', doc));
      },
    });
    this.#own = { player: this.me, state, clock: new Clock() };
  }

  in(seat: number | null): Player | null {
    return this.#entries.get(seat!)?.player ?? null;
  }

  sender(seat: number): Player {
    return this.in(seat) ?? this.#former.get(seat) ?? new Player(seat, this.#context.newState());
  }

  clockOf(seat: number | null): Clock | undefined {
    return this.#entries.get(seat!)?.clock;
  }

  hear(item: Item): void {
    const seat = Number(item.name);
    const isMine = seat === this.#context.room.seat;
    const known = this.#entries.get(seat);
    if (known && (isMine ? known !== this.#own : known.state.term !== item.term)) this.remove(seat);
    const entry = this.#entries.get(seat) ?? this.#add(seat, isMine);
    entry.state.hear(item, entry.clock);
  }

  #add(seat: number, isMine: boolean): Entry {
    // A page that was away for longer than the hold has been given another seat.
    if (isMine && this.in(this.me.seat) === this.me) this.remove(this.me.seat);
    const state = this.#context.newState();
    const entry = isMine
      ? this.#own
      : { player: new Player(seat, state), state, clock: new Clock() };
    entry.player.seat = seat;
    this.#entries.set(seat, entry);
    this.#list();
    this.readRoster();
    this.#context.events.emit('join', entry.player);
    return entry;
  }

  remove(seat: number): void {
    const player = this.in(seat);
    if (!player) return;
    this.#entries.delete(seat);
    this.#former.set(seat, player);
    player.isHost = false;
    this.#list();
    this.#context.events.emit('leave', player);
  }

  readRoster(): void {
    for (const { index, name, team, away } of this.#context.room.roster as Seated[]) {
      Object.assign(this.in(index) ?? {}, { name, team, away });
    }
  }

  #list(): void {
    const players = Array.from(this.#entries.values(), ({ player }) => player);
    this.all = Object.freeze(players.sort((a, b) => a.seat - b.seat));
  }
}
