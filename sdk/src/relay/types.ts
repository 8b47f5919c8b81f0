// What a page sees of a relay room.

import type { VoteResult } from '../author/talk';
import type { RoomError } from '../client/error';
import type { OpenOptions, RoomStatus } from '../client/types';
import type { Talking } from '../talk/types';

/** A relay room is not typed by its game.ts, so its topics and options are any strings. */
interface AnyVotes {
  readonly declarations: {
    readonly votes: Record<string, { readonly options: readonly string[] }>;
  };
}

/** What a game's players send each other. Name any of these to have them checked. */
export interface RelayTypes {
  /** A player's state. */
  readonly state?: object;
  /** An object's state. */
  readonly object?: object;
  /** By id, the states of those objects that differ from `object`. */
  readonly objects?: object;
  /** The shared values, by key. */
  readonly shared?: object;
  /** The payloads, by type. */
  readonly messages?: object;
  readonly input?: unknown;
  readonly checkpoint?: unknown;
}

// oxlint-disable-next-line no-explicit-any -- A game that names no types is not held to any.
type Loose = any;
type Part<T, Key, Otherwise = Record<string, Loose>> = Key extends keyof T
  ? Exclude<T[Key], undefined>
  : Otherwise;
type Key<T, Name> = keyof Part<T, Name> & string;

type ObjectState<T, Id> = Part<Part<T, 'objects', {}>, Id, Part<T, 'object'>>;

/** What `connect` takes. */
export interface ConnectOptions extends Omit<OpenOptions, 'options'> {
  /** Keys whose numbers are sent exactly and never blended, such as `'score'`. */
  readonly discrete?: readonly string[];
  /** Keys whose numbers are radians, and are blended the short way round. */
  readonly angles?: readonly string[];
}

export interface SetOptions {
  /** The others see it appear there, and not glide. */
  readonly teleport?: boolean;
}

interface Stateful<State> {
  /** As it should be drawn now. It is undefined until its writer has set one. */
  readonly state: Readonly<State> | undefined;
  /** The latest that has arrived, or that this page has set. */
  readonly stateRaw: Readonly<State> | undefined;
}

/** Someone who has a seat. It is one object for as long as they do. */
export interface RelayPlayer<T extends RelayTypes = {}> extends Stateful<Part<T, 'state'>> {
  readonly seat: number;
  readonly name: string;
  readonly team: string | null;
  /** Their link has dropped, and the seat is being kept for them. */
  readonly away: boolean;
  readonly isMe: boolean;
  readonly isHost: boolean;
  /** On the host: the last thing that they gave `inputs.send`. */
  readonly input: Part<T, 'input', Loose> | undefined;
}

export interface RelayMe<T extends RelayTypes = {}> extends RelayPlayer<T> {
  /** Sets these keys of the state, and removes those given as undefined. Call it as often as you like. */
  set(state: Partial<Part<T, 'state'>>, options?: SetOptions): void;
}

export interface RelayObject<T extends RelayTypes = {}, Id = string> extends Stateful<
  ObjectState<T, Id>
> {
  readonly id: string;
  /** As the server has decided. */
  readonly owner: RelayPlayer<T> | null;
  /** Whether `set` would be taken: this page owns it, or has a claim on its way. */
  readonly isMine: boolean;
}

export interface ClaimOptions<State> extends SetOptions {
  /** Set if the claim succeeds. */
  readonly state?: Partial<State>;
  /** Take it even if it has an owner. Of two who try at once, the first gets it. */
  readonly steal?: boolean;
}

export interface RelayObjects<T extends RelayTypes = {}> extends Iterable<RelayObject<T>> {
  readonly size: number;
  get<Id extends string>(id: Id): RelayObject<T, Id> | undefined;
  /** Takes an object that has no owner, or makes it. Resolves to whether the server agreed. */
  claim<Id extends string>(id: Id, options?: ClaimOptions<ObjectState<T, Id>>): Promise<boolean>;
  /** As `me.set`. False, with nothing done, if the object is not this page's. */
  set<Id extends string>(id: Id, state: Partial<ObjectState<T, Id>>, options?: SetOptions): boolean;
  /** Leaves it as it is, with no owner. Resolves to false if it was not this page's. */
  release(id: string): Promise<boolean>;
  /** Resolves to false if it was not this page's. */
  destroy(id: string): Promise<boolean>;
}

/** Values that anyone may write. The last write to reach the server stands. */
export interface RelayShared<T extends RelayTypes = {}> extends Iterable<
  [Key<T, 'shared'>, Loose]
> {
  get<K extends Key<T, 'shared'>>(key: K): Readonly<Part<T, 'shared'>[K]> | undefined;
  /** `get` has it at once. Resolves to whether the server has taken it. */
  set<K extends Key<T, 'shared'>>(key: K, value: Part<T, 'shared'>[K]): Promise<boolean>;
  delete(key: Key<T, 'shared'>): Promise<boolean>;
}

export interface RelayInputs<T extends RelayTypes = {}> {
  /** Reaches the host alone, this page included if that is the host. */
  send(input: Part<T, 'input', Loose>): void;
  /** On the host: calls `listener` with each. Returns a function that stops it. */
  on(listener: (input: Part<T, 'input', Loose>, from: RelayPlayer<T>) => void): () => void;
}

/** The room's own events, with their listeners' arguments. */
export interface RelayEvents<T extends RelayTypes = {}> {
  /** Each who is there now, this player too, and then each who comes. */
  join: [player: RelayPlayer<T>];
  leave: [player: RelayPlayer<T>];
  host: [host: RelayPlayer<T> | null];
  /** Each object that is there now, and then each that is made. */
  object: [object: RelayObject<T>];
  owner: [object: RelayObject<T>];
  destroy: [object: RelayObject<T>];
  /** Each key that has a value now, and then each change. A deleted key's value is undefined. */
  shared: [key: Key<T, 'shared'>, value: Loose];
  status: [status: RoomStatus];
  /** Something was not taken, or was missed. With no listener it goes to the console. */
  error: [error: RoomError];
}

/** An open relay room. */
export interface RelayRoom<T extends RelayTypes = {}> extends Talking<AnyVotes> {
  /** Calls `listener` as each vote ends. Returns a function that stops it. */
  onVote(listener: (result: VoteResult<AnyVotes>) => void): () => void;
  readonly status: RoomStatus;
  readonly reason: RoomError | null;
  /** The room's name. A page opened with `?room=` and this name joins it. */
  readonly id: string;
  /** Null for a watcher, whose writes do nothing. */
  readonly seat: number | null;
  readonly me: RelayMe<T>;
  /** By seat, `me` included. */
  readonly players: readonly RelayPlayer<T>[];
  readonly host: RelayPlayer<T> | null;
  readonly isHost: boolean;
  readonly objects: RelayObjects<T>;
  readonly shared: RelayShared<T>;
  readonly inputs: RelayInputs<T>;
  readonly stats: { readonly roundTripMs: number; readonly bytesIn: number };

  /** Sends to all the others, or to one. It arrives once and in order, and never comes back here. */
  send<Type extends Key<T, 'messages'>>(
    type: Type,
    payload?: Part<T, 'messages'>[Type],
    to?: RelayPlayer<T> | number,
  ): void;

  /** Each returns a function that stops the listener. */
  on<Name extends keyof RelayEvents>(
    event: Name,
    listener: (...args: RelayEvents<T>[Name]) => void,
  ): () => void;
  on<Type extends Key<T, 'messages'>>(
    type: Type,
    listener: (payload: Part<T, 'messages'>[Type], from: RelayPlayer<T>) => void,
  ): () => void;

  /**
   * Calls `start` whenever this page becomes the host, and now if it is, before any host tick. It
   * may return a function, which is called when the page stops being the host.
   */
  onHost(start: (checkpoint: Part<T, 'checkpoint', Loose> | undefined) => unknown): () => void;

  /** Calls `tick` `hz` times a second while this page is the host. `dt` is always `1 / hz`. */
  onHostTick(hz: number, tick: (dt: number) => void): () => void;

  /** What the next host is to start from. False, with nothing done, if this page is not the host. */
  checkpoint(value: Part<T, 'checkpoint', Loose>): boolean;

  /** Gives up the seat and closes the room, for good. */
  leave(): void;
}
