// What a view sees of chat, votes and AI seats.

import type { Phrase } from '../author/ai';
import type { AnyGame } from '../author/declarations';
import type { ChatMode, VoteOption, VoteResult, VoteTopic } from '../author/talk';

/** Show its `name` and `text` as text, never as HTML. */
export interface ChatMessage {
  readonly id: string;
  /** The speaker, as the host knows them. Null, with no name, for the owner's announcement. */
  readonly seat: number | null;
  readonly name: string;
  readonly sort: 'emote' | 'line' | 'text' | 'announcement';
  readonly to: 'all' | 'team' | 'seats';
  readonly text: string;
}

export interface Chat {
  readonly mode: ChatMode;
  /** What may be sent in any mode that has them. */
  readonly emotes: readonly string[];
  readonly lines: readonly string[];
  /** The latest, oldest first. It is a new array after each change. */
  readonly messages: readonly ChatMessage[];
  /** Rejects with a `RoomError` such as `'muted'`, `'too-fast'` or `'not-allowed'`. */
  send(text: string, options?: { readonly team?: boolean }): Promise<void>;
  /** Calls `listener` with each that is said from now on. Returns a function that stops it. */
  on(listener: (message: ChatMessage) => void): () => void;
}

export interface VoteQuestion<G extends AnyGame = AnyGame> {
  readonly name: VoteTopic<G>;
  readonly question: string;
  readonly options: readonly VoteOption<G>[];
  /** Whether players may call it. */
  readonly players: boolean;
}

/** A vote that is open. */
export interface Vote<G extends AnyGame = AnyGame> extends VoteQuestion<G> {
  /** For each option. */
  readonly counts: readonly number[];
  /** How many have a say. */
  readonly voters: number;
  readonly secondsLeft: number;
  /** The seat that called it, or null if rules did. */
  readonly caller: number | null;
  /** What this player has chosen. */
  readonly mine: VoteOption<G> | null;
}

/** Something that this player can ask of the AI in `seat`. */
export type AskButton<G extends AnyGame = AnyGame> = Phrase<G, 'asks'> & {
  readonly seat: number;
  readonly label: string;
};

/** The effects that `ai` and `votes` add. `seat` is the AI's. */
export interface OwnEffects<G extends AnyGame> {
  goal: Phrase<G, 'goals'> & {
    readonly seat: number;
    readonly status: 'started' | 'done' | 'failed' | 'expired' | 'replaced';
    readonly by: 'ai' | 'floor';
  };
  say: Phrase<G, 'lines'> & { readonly seat: number; readonly text: string };
  ask: Phrase<G, 'asks'> & {
    readonly seat: number;
    readonly asker: number;
    readonly text: string;
    /** It opens, and is then closed in one of the other ways. */
    readonly status: 'open' | 'answered' | 'floor' | 'unanswered';
  };
  vote: VoteResult<G>;
}

export type OwnEffectName<G extends AnyGame> =
  | (G['declarations'] extends { readonly ai: object } ? 'goal' | 'say' | 'ask' : never)
  | ([VoteTopic<G>] extends [never] ? never : 'vote');

/** What every sort of room has. */
export interface Talking<G extends AnyGame = AnyGame> {
  readonly chat: Chat;
  /** The vote that is open. */
  readonly vote: Vote<G> | null;
  /** All that the game declares. */
  readonly voteTopics: readonly VoteQuestion<G>[];
  /** Opens a vote. It rejects as a refused command does. */
  callVote(topic: VoteTopic<G>): Promise<void>;
  /** It may be changed while the vote is open. */
  castVote(option: VoteOption<G>): Promise<void>;
}
