// Things that have one owner at a time. A claim takes effect here at once, and is undone if the
// server gives the object to someone else.

import type { Answer, Doc, Item } from './channel';
import type { Context, Player, Players } from './players';
import type { Plain } from './state';
import type { Stateful } from './stateful';
import type { ClaimOptions, SetOptions } from './types';
import { nameOf } from './values';

interface Entry {
  readonly object: {
    readonly id: string;
    readonly owner: Player | null;
    readonly isMine: boolean;
    readonly state: Plain | undefined;
    readonly stateRaw: Plain | undefined;
  };
  readonly state: Stateful;
  owner: number | null;
  /** The answer to a claim that is on its way. */
  claim?: Promise<boolean>;
}

const ID = "an object's id";

export class Objects {
  readonly #context: Context;
  readonly #players: Players;
  readonly #entries = new Map<string, Entry>();

  constructor(context: Context, players: Players) {
    this.#context = context;
    this.#players = players;
  }

  *[Symbol.iterator](): Iterator<Entry['object']> {
    for (const { object } of this.#entries.values()) yield object;
  }

  get size(): number {
    return this.#entries.size;
  }

  get(id: string): Entry['object'] | undefined {
    return this.#entries.get(id)?.object;
  }

  claim(
    id: string,
    { state, steal = false, teleport = false, ...strays }: ClaimOptions<Plain> = {},
  ): Promise<boolean> {
    for (const stray in strays) {
      throw new TypeError(`\`claim\` has no option '${stray}'; a state goes in { state: { … } }`);
    }
    const known = this.#entries.get(nameOf(ID, id));
    // A touch lasts many frames, and one claim does for all of them.
    if (known?.claim && known.object.isMine) {
      if (state) this.set(id, state, { teleport });
      return known.claim;
    }
    const entry = known ?? this.#blank(id);
    let answer!: (answer: Answer) => void;
    const claim = new Promise<boolean>((resolve) => {
      answer = (outcome) => {
        if (entry.claim === claim) entry.claim = undefined;
        if (!entry.object.isMine) entry.state.giveUp(false);
        if (entry.state.term === 0 && !entry.claim) this.#drop(entry);
        resolve(outcome === 'done');
      };
    });
    const ask = (doc?: Doc): boolean =>
      this.#context.channel.request(
        'claim',
        [id, steal, Boolean(doc), ...(doc ? [doc] : [])],
        answer,
      );
    if (!(state ? entry.state.write(state, teleport, ask) : ask())) return Promise.resolve(false);
    entry.claim = claim;
    if (!known) this.#add(entry);
    return claim;
  }

  set(id: string, state: object, { teleport = false }: SetOptions = {}): boolean {
    const send = (doc: Doc): boolean => this.#context.channel.set({ id }, doc);
    return this.#entries.get(nameOf(ID, id))?.state.write(state, teleport, send) ?? false;
  }

  release(id: string): Promise<boolean> {
    return this.#part('release', id);
  }

  destroy(id: string): Promise<boolean> {
    return this.#part('destroy', id);
  }

  #part(how: 'release' | 'destroy', id: string): Promise<boolean> {
    const entry = this.#entries.get(nameOf(ID, id));
    return new Promise((resolve) => {
      const answer = (outcome: Answer): void => {
        if (!entry!.object.isMine) entry!.state.giveUp(outcome === 'done');
        resolve(outcome === 'done');
      };
      if (!(entry?.object.isMine && this.#context.channel.request(how, [id], answer)))
        resolve(false);
    });
  }

  hear(item: Item): void {
    const known = this.#entries.get(item.name);
    const entry = known ?? this.#blank(item.name);
    const hasChanged = entry.state.term !== 0 && entry.state.term !== item.term;
    if (hasChanged && entry.owner === this.#context.room.seat && !entry.claim)
      entry.state.giveUp(true);
    entry.owner = item.owner;
    entry.state.hear(item, this.#players.clockOf(item.owner));
    if (!known) this.#add(entry);
    if (hasChanged) this.#context.events.emit('owner', entry.object);
  }

  forget(id: string): void {
    const entry = this.#entries.get(id);
    // One that this page is making again stays until that is answered.
    if (entry?.claim) [entry.state.term, entry.owner] = [0, null];
    else if (entry) this.#drop(entry);
  }

  #blank(id: string): Entry {
    const [players, { channel }, state] = [this.#players, this.#context, this.#context.newState()];
    const entry: Entry = {
      state,
      owner: null,
      object: {
        id,
        get owner(): Player | null {
          return players.in(entry.owner);
        },
        get isMine(): boolean {
          return channel.writes(id);
        },
        get state(): Plain | undefined {
          return state.smoothed;
        },
        get stateRaw(): Plain | undefined {
          return state.raw;
        },
      },
    };
    return entry;
  }

  #add(entry: Entry): void {
    this.#entries.set(entry.object.id, entry);
    this.#context.events.emit('object', entry.object);
  }

  #drop(entry: Entry): void {
    const { id } = entry.object;
    if (this.#entries.get(id) !== entry) return;
    this.#entries.delete(id);
    this.#context.events.emit('destroy', entry.object);
  }
}
