// What `defineGame` takes, and how the other types look things up in it.

import type { AiDeclaration } from './ai';
import type { BoardDeclaration } from './boards';
import type { BodyDeclaration, Offset } from './body';
import type { BitField, Fields, InputFields, NumberField, OneOfField, StructField } from './fields';
import type { MatchDeclaration } from './match';
import type { MergeRules } from './merging';
import type { BotSkill, ChatDeclaration, ChatMode, VotesDeclaration } from './talk';
import type { Vec } from './vec';
import type { Vec3 } from './vec3';

/** How a room's rounds begin and end. */
export interface RoundsDeclaration {
  /** How long a round is `live`. Without it, a round lasts until rules call `world.finish`. */
  readonly seconds?: number;
  /** How long a round stays `over`. Without it, until rules call `startRound` or `openLobby`. */
  readonly breakSeconds?: number;
  /** How long the `countdown` before a round lasts. Default 0. */
  readonly countdownSeconds?: number;
  /** The seats that must be taken, by people or bots, for a round to start itself. Default 1. */
  readonly minPlayers?: number;
  /** With `'manual'`, the lobby waits for `world.startRound`. Default `'auto'`. */
  readonly start?: 'auto' | 'manual';
  /**
   * With `'watch'`, a person who comes while a round is under way has `seat.waiting` until it is
   * over, and only then does their `join` run. Default `'play'`.
   */
  readonly lateJoin?: 'play' | 'watch';
}

/** Bots take seats as people do, and their kind's `think` gives their input. */
export interface BotsDeclaration {
  /** Bots are added until this many seats are taken. A person who joins replaces one. */
  readonly keep: number;
  /** What to call them. */
  readonly names?: readonly string[];
}

/** What each player is sent of a room that is too big to send whole. */
export interface ViewDeclaration {
  /** How far from their body a player sees, in metres. */
  readonly radius: number;
  /** Beyond this much for one player, the least important news waits. Default 32,000. */
  readonly bytesPerSecond?: number;
}

/** One kind of entity. */
export interface KindDeclaration {
  /** Entities of this kind are players' bodies. */
  readonly player?: true;
  /** The shape that `slide`, `sweep` and `ray` use. */
  readonly body?: BodyDeclaration;
  /** The controls of a player kind, which its step reads. */
  readonly input?: InputFields;
  /** What each entity stores, besides `pos`, `vel` and `heading`. */
  readonly fields?: Fields;
  /**
   * With `'forward'`, every browser runs this kind's step up to its own tick, a player's on their
   * last known input, so that bodies bump where they are drawn. Default `'owner'`.
   */
  readonly predict?: 'owner' | 'forward';
  /**
   * With `'own'`, for a player kind that touches nobody, each step waits up to 2 s for its input,
   * so that a stall changes nothing that the player saw. Default `'shared'`.
   */
  readonly timeline?: 'shared' | 'own';
  /** With `'always'`, everyone is sent this kind however far off it is. Default `'near'`. */
  readonly seen?: 'near' | 'always';
  /** While the `f.ref()` field named `to` holds an entity, this one moves and turns with it. */
  readonly attach?: {
    readonly to: string;
    readonly offset?: Offset;
  };
}

/** Everything that exists in a game. */
export interface Declarations {
  /**
   * How many can play in one room, from 1 to 4,096. Watchers take no seat. A `match` sets it, and a
   * relay game has 64 unless it says otherwise, up to 128.
   */
  readonly seats?: number;
  /** Matchmaking. It takes the place of `rounds`. */
  readonly match?: MatchDeclaration;
  /** With 3, every position has a `z`, and y is up. Default 2. */
  readonly dimensions?: 2 | 3;
  /** Ticks a second, from 1 to 60. Default 20. */
  readonly tickRate?: number;
  /** The file of walls and named spots, such as `'./map.json'`, or one from Tiled or a glTF. */
  readonly map?: string;
  /** How long a dropped player's seat is kept, `away`. Default 60. */
  readonly holdSeconds?: number;
  /** Whether an `away` player's body gets neutral input, or its kind's `think`. Default `'idle'`. */
  readonly whileAway?: 'idle' | 'think';
  /** Whether a seat whose hold has run out is given up, or goes on as a bot. Default `'leave'`. */
  readonly afterHold?: 'leave' | 'bot';
  /** How often the room is saved, and so how much play a crash can undo. Default 1. */
  readonly saveSeconds?: number;
  /**
   * A `'match'` ends some time after its last person has gone. A `'persistent'` room never ends: it
   * sleeps on disk, and wakes when someone joins. Default `'match'`.
   */
  readonly lifetime?: 'match' | 'persistent';
  /**
   * How finely other entities' positions travel, in metres, from 1/1024 to 16. A coarser one takes
   * fewer bytes. Rules and a player's own body always have exact positions. Default 1/256.
   * In a relay game it is for every number in a state, and the default is 0.001.
   */
  readonly precision?: number;
  /** Sends each player only what is near them. Without it, everyone is sent every entity. */
  readonly view?: ViewDeclaration;
  /** How long bodies' past poses are kept, up to 2. It turns lag compensation on. Default 0. */
  readonly historySeconds?: number;
  /** The furthest back that a player's step looks, within `historySeconds`. Default 0.25. */
  readonly rewindSeconds?: number;
  /** Without it, the room is in round 1, `live`, from its first tick. */
  readonly rounds?: RoundsDeclaration;
  /** The most guests in one room. With 0, playing needs an account. Default: no limit. */
  readonly guests?: number;
  /** Words that no player may take as a name, besides the server's own. */
  readonly reservedNames?: readonly string[];
  /** Keeps each player's results; `keep` is how many of the latest. It needs `rounds`. */
  readonly records?: true | { readonly keep: number };
  /**
   * Lets a page run the rules for one player, so browsers get rules.ts. After its round a run goes on
   * for the events that are waiting, and for at least `settleSeconds`, up to 10. `seats` may be left out.
   */
  readonly solo?: boolean | { readonly settleSeconds?: number };
  /** Records each round of the server's rooms. A board that rounds feed turns it on. */
  readonly replays?: boolean;
  /** Leaderboards, by name. */
  readonly boards?: { readonly [name: string]: BoardDeclaration };
  /** What becomes of a key that a guest and the account that they sign in to have both saved. */
  readonly mergeSaves?: MergeRules;
  /** The same for stats. */
  readonly mergeStats?: MergeRules<number>;
  /** Fills empty seats. */
  readonly bots?: BotsDeclaration;
  /** Seats for an AI, what it may do and say there, and questions for a model. */
  readonly ai?: AiDeclaration;
  /** What players may say to each other. Default `'lines'`. */
  readonly chat?: ChatMode | ChatDeclaration;
  /** What the room may vote on. */
  readonly votes?: VotesDeclaration;
  /** The teams' names. A joiner goes to the smallest, and rules may move them. */
  readonly teams?: readonly string[];
  /** Named numbers, read as `world.tune` and `room.tune`. */
  readonly tune?: { readonly [name: string]: number };
  /** The kinds of entity. Their `tick` rules run in this order. */
  readonly kinds?: { readonly [name: string]: KindDeclaration };
  /** Fields of the room itself, read as `world.shared` and `room.shared`. */
  readonly shared?: Fields;
  /** Fields of each seat. They outlast the seat's bodies. */
  readonly seat?: Fields;
  /** What a player may pass to `openRoom`. Only rules see it, as `seat.options`. */
  readonly options?: Fields;
  /** Messages from one handler to another, with the fields of each. */
  readonly events?: { readonly [name: string]: Fields };
  /** Requests from a player to the rules, with the arguments of each. */
  readonly commands?: { readonly [name: string]: Fields };
  /** Moments for views to show or sound, with the fields of each. */
  readonly effects?: { readonly [name: string]: Fields };
}

/** What the helper types take as their first argument: `typeof game`. */
export interface AnyGame {
  readonly declarations: Declarations;
}

/** `T[Key]`, or an empty object where the author left `Key` out. */
export type Part<T, Key> = Key extends keyof T ? NonNullable<T[Key]> : {};

/** What a private lobby's leader can set. */
export type SettingsFields<G extends AnyGame> = Part<Part<G['declarations'], 'match'>, 'settings'>;

type FieldNames<Kinds> = { [K in keyof Kinds]: keyof Part<Kinds[K], 'fields'> }[keyof Kinds];

/** A seat has a `score` in a match, unless the game has its own. */
type OwnScore<D> = 'score' extends keyof Part<D, 'seat'> | FieldNames<Part<D, 'kinds'>>
  ? unknown
  : { readonly score: NumberField };

/** A game's declarations, with what its `match` or `lateJoin` adds to them. */
type Whole<G extends AnyGame, D = G['declarations']> = D extends { readonly match: infer Match }
  ? Omit<D, 'seat' | 'shared' | 'teams'> & {
      readonly seat: Part<D, 'seat'> &
        OwnScore<D> & { readonly eliminated: BitField; readonly finished: BitField };
      readonly shared: Part<D, 'shared'> &
        (Match extends { readonly settings: infer Settings }
          ? { readonly settings: StructField<Settings> }
          : unknown);
      readonly teams: D extends { readonly teams: infer Names }
        ? Names
        : Match extends { readonly preset: 'teams' } | { readonly teamSize: number }
          ? readonly ['red', 'blue']
          : {};
    }
  : D extends { readonly rounds: { readonly lateJoin: 'watch' } }
    ? Omit<D, 'seat'> & { readonly seat: Part<D, 'seat'> & { readonly waiting: BitField } }
    : D;

type Voted<D> = D extends { readonly votes: { readonly skill: true | object } }
  ? { readonly botSkill: OneOfField<BotSkill> }
  : unknown;

/** One section of a game's declarations. */
export type Declared<G extends AnyGame, Key extends keyof Declarations> = Key extends
  'seat' | 'shared' | 'teams'
  ? Part<Whole<G>, Key> & (Key extends 'shared' ? Voted<G['declarations']> : unknown)
  : Part<G['declarations'], Key>;

/** The declaration of one kind, event, command or effect. */
export type Named<G extends AnyGame, Key extends keyof Declarations, Name> = Part<
  Declared<G, Key>,
  Name
>;

/** A position or a direction in a game: a `Vec3` if it has `dimensions: 3`, and else a `Vec`. */
export type Point<G extends AnyGame> = G['declarations'] extends { readonly dimensions: 3 }
  ? Vec3
  : Vec;

export type KindFields<G extends AnyGame, K> = Part<Named<G, 'kinds', K>, 'fields'>;

export type KindInput<G extends AnyGame, K> = Part<Named<G, 'kinds', K>, 'input'>;

/** The template makes messages list the names, where they would cite this type and the game. */
type Names<T> = `${keyof T & string}`;

/** The names of a game's kinds. */
export type KindName<G extends AnyGame> = Names<Declared<G, 'kinds'>>;

/** The names of the kinds that say `player: true`. */
export type PlayerKindName<G extends AnyGame> = {
  [K in KindName<G>]: 'player' extends keyof Named<G, 'kinds', K> ? K : never;
}[KindName<G>] &
  KindName<G>;

/** The names of the kinds whose bodies are `solid`. */
export type SolidKindName<G extends AnyGame> = {
  [K in KindName<G>]: Named<G, 'kinds', K> extends { readonly body: { readonly solid: true } }
    ? K
    : never;
}[KindName<G>] &
  KindName<G>;

/** The names of the regions of any kind's body. */
export type RegionName<G extends AnyGame> = {
  [K in KindName<G>]: Names<Part<Part<Named<G, 'kinds', K>, 'body'>, 'regions'>>;
}[KindName<G>];

/** The names of a game's events. */
export type EventName<G extends AnyGame> = Names<Declared<G, 'events'>>;

/** The names of a game's commands. */
export type CommandName<G extends AnyGame> = Names<Declared<G, 'commands'>>;

/** The names of a game's effects. */
export type EffectName<G extends AnyGame> = Names<Declared<G, 'effects'>>;

/** The names of a game's teams. */
export type TeamName<G extends AnyGame> =
  Declared<G, 'teams'> extends readonly (infer Name extends string)[] ? Name : never;

/** A seat's team: a name, or null in a game that has no teams. */
export type Team<G extends AnyGame> = [TeamName<G>] extends [never] ? null : TeamName<G>;

export type Tune<G extends AnyGame> = { readonly [Name in keyof Declared<G, 'tune'>]: number } & {};
