// Declaring `chat` and `votes`, and what rules get of them.

import type { AnyGame, Declared } from './declarations';
import type { Occupant } from './entities';

/** Each mode has what those before it have. */
export type ChatMode = 'off' | 'emotes' | 'lines' | 'text';

export interface ChatDeclaration {
  /** Default `'lines'`. */
  readonly mode?: ChatMode;
  /** In place of the usual ones. */
  readonly emotes?: readonly string[];
  readonly lines?: readonly string[];
  /** Whether a server stars foul words in typed text. Default `true`. */
  readonly filter?: boolean;
  /** Whole words to star besides. */
  readonly blocked?: readonly string[];
}

/** A message, after mutes and the filter. */
export interface ChatRequest {
  readonly text: string;
  /** Whether the speaker meant it for their team. */
  readonly team: boolean;
}

/** Who hears a message. Without one, it is whoever the speaker meant. */
export type ChatAudience = 'all' | 'team' | 'nobody' | Occupant | readonly Occupant[];

export interface VoteDeclaration {
  /** What players are asked. */
  readonly question?: string;
  /** 2 to 16 names. `rematch` and `skill` have their own. */
  readonly options?: readonly string[];
  /** With `'rules'`, only `world.callVote` opens it. Default `'players'`. */
  readonly calledBy?: 'players' | 'rules';
}

/** By topic. `rematch` starts a round if it is won, and `skill` sets `shared.botSkill`. */
export interface VotesDeclaration {
  readonly [topic: string]: boolean | VoteDeclaration;
}

export type BotSkill = 'easy' | 'normal' | 'hard';

export type VoteTopic<G extends AnyGame> = `${keyof Declared<G, 'votes'> & string}`;

export type VoteOption<G extends AnyGame, T = VoteTopic<G>> = T extends 'rematch'
  ? 'yes' | 'no'
  : T extends 'skill'
    ? BotSkill
    : Declared<G, 'votes'> extends Record<T & string, { readonly options: readonly (infer Name)[] }>
      ? Name
      : never;

/** How a vote has ended. Test `topic` to narrow `choice`. */
export type VoteResult<G extends AnyGame> = {
  [T in VoteTopic<G>]: {
    readonly topic: T;
    /** `'none'` after a tie, or if nobody voted. */
    readonly choice: VoteOption<G, T> | 'none';
    /** For each option, in the order declared. */
    readonly counts: readonly number[];
    /** How many had a say. */
    readonly voters: number;
  };
}[VoteTopic<G>];
