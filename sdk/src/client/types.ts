// What a view sees of a room, typed by the game's declarations.

import type { Minded } from '../author/ai';
import type {
  AnyGame,
  CommandName,
  Declared,
  EffectName,
  KindFields,
  KindInput,
  KindName,
  Named,
  PlayerKindName,
  Point,
  Team,
  Tune,
} from '../author/declarations';
import type { Occupant, PastPose, Pose } from '../author/entities';
import type { EntityId, GivenValues, ReadonlyValues } from '../author/fields';
import type { RoundBasics } from '../author/rounds';
import type { Link, LinkOptions } from '../link/types';
import type { PlayerTexts } from '../players/ui/texts';
import type { Playback } from '../replays/types';
import type { ReplayTexts } from '../replays/ui/texts';
import type { TalkTexts } from '../talk/texts';
import type { AskButton, OwnEffectName, OwnEffects, Talking } from '../talk/types';
import type { RoomError } from './error';
import type { ViewMap } from './map';
import type { OverlayTexts } from './notices';

/** Gives the site's JWT for the player, or `null` if it has signed nobody in. */
export type Auth = () => string | null | Promise<string | null>;

/** What `configure` takes. */
export interface Settings {
  /** The address of the game's page on a Tickroom server. Default: this page. */
  readonly url?: string | URL;
  /** For a site with its own sign-in. It is called afresh for every request, join and rejoin. */
  readonly auth?: Auth;
  /** Opens the site's own sign-in, from the sheet. If it stays on the page, resolve when it is done. */
  readonly signIn?: () => unknown;
  /** Words for the ready sheets and elements, in place of the English ones. */
  readonly texts?: Partial<PlayerTexts & ReplayTexts & TalkTexts>;
}

/** What `openRoom` takes. Giving `url` or `auth` here is the same as giving it to `configure`. */
export interface OpenOptions<G extends AnyGame = AnyGame> extends Pick<Settings, 'url' | 'auth'> {
  /** The room to join or open. Default: `?room=`, or else the fullest room that has space. */
  readonly room?: string;
  /** Take no seat. Default: whether the page's address has `?watch`. */
  readonly watch?: boolean;
  /** The name that everyone in the room sees. Default: the player's own. */
  readonly name?: string;
  /** Values for the game's declared `options`. Only rules see them. */
  readonly options?: GivenValues<Declared<G, 'options'>>;
  /**
   * The notices over the page, such as "Reconnecting…". Pass `false` to show your own, or texts to
   * use in place of the English ones. Default `true`.
   */
  readonly overlay?: boolean | Partial<OverlayTexts>;
  /**
   * Whether the page reloads by itself when the game is updated. With `false` the room closes with
   * `'build-changed'` or `'wrong-version'`, and `rejoin` reloads when it suits you. Default `true`.
   */
  readonly reload?: boolean;
  /** Run the rules in this page, for one player. The game must declare `solo`. */
  readonly solo?: boolean;
  /** Show a replay: its id, or a solo run's serialised form. Default: `?replay=`. */
  readonly replay?: string | Uint8Array;
  /** Whether a replay has its bar of controls. Pass `false` to drive `room.replay` yourself. */
  readonly controls?: boolean;
  /** For an exported game's invite button. A server's rooms ignore it. */
  readonly link?: LinkOptions;
}

/** A room that is `reconnecting` keeps its last state and comes back by itself. `closed` is final. */
export type RoomStatus = 'connecting' | 'playing' | 'watching' | 'reconnecting' | 'closed';

interface ViewEntityOfKind<K, S, P> extends Readonly<Pose<P>> {
  readonly id: EntityId;
  readonly kind: K;
  /** This player's step has spawned it, and the host has yet to. Its `id` will change. */
  readonly provisional: boolean;
  /** The index of the seat whose body this is. */
  readonly seat: S;
}

/** An entity as it should be drawn now. It is one object while in view, updated in place. */
export type ViewEntity<G extends AnyGame = AnyGame, K extends KindName<G> = KindName<G>> = {
  [Kind in KindName<G>]: ReadonlyValues<KindFields<G, Kind>> &
    ViewEntityOfKind<Kind, Kind extends PlayerKindName<G> ? number : null, Point<G>>;
}[K];

interface RosterBasics<G extends AnyGame> extends Occupant {
  readonly team: Team<G>;
  /** The id of the seat's body, for `room.get`. */
  readonly body: EntityId | null;
  /** The value of the game's `score` field for this seat, or 0. */
  readonly score: number;
}

/** A seat that is taken, with the fields declared under `seat`. */
export type RosterEntry<G extends AnyGame = AnyGame> = RosterBasics<G> &
  Minded<G> &
  ReadonlyValues<Declared<G, 'seat'>>;

/**
 * The round, as of the tick that is drawn. One that has ended stays `live`, with no time left and
 * no results, until the server has its results on disk.
 */
export interface ViewRound<G extends AnyGame = AnyGame> extends RoundBasics<G> {
  /** Until this phase ends, with fractions; null if it has no timer. */
  readonly secondsLeft: number | null;
  /** The server could not store `results` in time, so a crash would lose them. */
  readonly unsaved: boolean;
}

/** What an effect's listener receives: the payload, and where and when it was emitted. */
export type ViewEffect<
  G extends AnyGame = AnyGame,
  E extends EffectName<G> = EffectName<G>,
> = ReadonlyValues<Named<G, 'effects', E>> & {
  readonly effect: E;
  readonly at: Point<G> | null;
  readonly tick: number;
  /** It is from this player's own step, ahead of the host. */
  readonly predicted: boolean;
  /** It is the host's copy of one that was predicted, and so has already been played. */
  readonly confirms: boolean;
};

/** The fields of every member of a union, in one object. */
type Merged<Fs> = {
  [Name in Fs extends unknown ? keyof Fs : never]: Fs extends Record<Name, infer F> ? F : never;
};

/** Any of the inputs of any of the game's player kinds. */
export type ViewInput<G extends AnyGame = AnyGame> = GivenValues<
  Merged<{ [K in PlayerKindName<G>]: KindInput<G, K> }[PlayerKindName<G>]>
>;

/** How the link is doing. */
export interface RoomStats {
  readonly roundTripMs: number;
  /** How long before its tick this player's input reaches the host. */
  readonly leadMs: number;
  /** How far in the past other entities are drawn. */
  readonly delayMs: number;
  /** How many times the host has disagreed with the prediction. */
  readonly corrections: number;
  /** Bytes received since the room was opened. */
  readonly bytesIn: number;
}

/** An open room. Read it every frame, or `subscribe`. */
export interface Room<G extends AnyGame = AnyGame> extends Talking<G> {
  readonly status: RoomStatus;
  /** Why the room is `reconnecting` or `closed`; otherwise null, as it is after `leave`. */
  readonly reason: RoomError | null;
  /** The room's name. A page opened with `?room=` and this name joins it. */
  readonly id: string;
  /** The address that brings someone into this room, on a server or by link. */
  readonly invitation: string;
  /** The index of this player's seat; null for a watcher. */
  readonly seat: number | null;
  /** Tells one run of the room from another: ticks compare only within an epoch. */
  readonly epoch: number;
  /** The tick that is drawn. */
  readonly tick: number;
  /** The same with its fraction: the moment at which a shot made now is judged. */
  readonly viewTick: number;
  /** Ticks a second. */
  readonly tickRate: number;
  /** The declared `tune` numbers. */
  readonly tune: Tune<G>;
  /** This player's body, predicted, so that it answers the controls at once. A watcher's is the one that they follow. */
  readonly me: ViewEntity<G, PlayerKindName<G>> | undefined;
  /** The room's own fields. */
  readonly shared: ReadonlyValues<Declared<G, 'shared'>>;
  readonly map: ViewMap<G>;
  /**
   * The seats that are taken, by index. With more than 128 `seats` it may be only this player's,
   * those whose bodies are in view, and the leaders'.
   */
  readonly roster: readonly RosterEntry<G>[];
  /** How many seats are taken. */
  readonly headcount: number;
  readonly round: ViewRound<G>;
  readonly stats: RoomStats;
  /** Set while a replay is shown. Then `me` is the body of the player who is followed. */
  readonly replay: Playback | null;
  /** Set in an exported game. */
  readonly link: Link | null;

  /** The seat that a watcher follows. */
  readonly following: number | null;
  /** Set it to false, and this page gets no `say` effects. */
  aiLines: boolean;

  /** For a watcher: makes this seat's body `me`, and in a big room has what is near it sent first. */
  follow(seat: number | null): void;
  /** All that this player can ask of an AI just now. */
  askButtons(): readonly AskButton<G>[];
  /** It resolves when the ask is open, and rejects as a refused command does. */
  ask(button: AskButton<G>): Promise<void>;
  /** Every entity of a kind, `me` included. */
  all<K extends KindName<G>>(kind: K): readonly ViewEntity<G, K>[];

  /** The entity with this id, if it is there. */
  get(id: EntityId | null): ViewEntity<G> | undefined;

  /** Where a body was at a tick within `historySeconds`, as the host will judge it. */
  poseAt(id: EntityId | null, tick: number): PastPose<Point<G>> | undefined;

  /**
   * Sets the named controls, which hold until they are set again. A `press` fires once each time
   * it turns true, and a `pulse` each time it is given. Calling this every frame is cheap: only changes are sent.
   */
  input(values: ViewInput<G>): void;

  /**
   * Says where this player's body is, if its kind has `move: 'owner'`. The host follows at up to
   * `maxSpeed`. Call it every frame.
   */
  move(pose: { readonly pos: Point<G>; readonly heading?: number }): void;

  /**
   * Sends a command, which runs once and in order. If rules refuse it, the promise rejects with a
   * `RoomError` whose code is `'refused'` and whose message is their reason. While the room is
   * `reconnecting`, the command waits.
   */
  command<C extends CommandName<G>>(
    name: C,
    args?: GivenValues<Named<G, 'commands', C>>,
  ): Promise<void>;

  /** For what an AI does, says and is asked, and for the end of a vote. */
  on<E extends OwnEffectName<G>>(
    effect: E,
    listener: (effect: OwnEffects<G>[E]) => void,
  ): () => void;
  /** Calls `listener` as the tick of each such effect is drawn. Returns a function that stops it. */
  on<E extends EffectName<G>>(effect: E, listener: (effect: ViewEffect<G, E>) => void): () => void;

  /** Calls `listener` with each predicted effect that the host did not bear out. */
  on(
    effect: 'retract',
    listener: (effect: { [E in EffectName<G>]: ViewEffect<G, E> }[EffectName<G>]) => void,
  ): () => void;

  /**
   * Calls `listener` with this player's body: at once if there is one, and whenever it is replaced
   * or teleported. A page that moves the body itself starts again from there.
   */
  on(effect: 'placed', listener: (me: ViewEntity<G, PlayerKindName<G>>) => void): () => void;

  /**
   * Calls `listener` with each entity that is there now, and then with each that is spawned or
   * comes into view.
   */
  on(effect: 'enter', listener: (entity: ViewEntity<G>) => void): () => void;

  /** Calls `listener` with each entity that is despawned or goes out of view, as last drawn. */
  on(effect: 'leave', listener: (entity: ViewEntity<G>) => void): () => void;

  /** Calls `listener` after the drawn state or the status changes. Returns a function that stops it. */
  subscribe(listener: () => void): () => void;

  /** Gives up the seat and closes the room, for good. */
  leave(): void;

  /**
   * What the overlay's button does: reloads the page to play on. After `'replaced'` that takes the
   * seat back, and after `'room-over'` it leads to a new room, the same for all who were in this one.
   */
  rejoin(): void;
}
