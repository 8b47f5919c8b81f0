// Declaring `ai`, and what rules get and give for it.

import type { AnyGame, Declared, Part } from './declarations';
import type { Seat } from './entities';
import type {
  BitField,
  Closed,
  Fields,
  GivenValues,
  NumberField,
  OneOfField,
  ReadonlyValues,
  RefField,
} from './fields';
import type { World } from './world';

/** What an AI may fill in. None of these can hold text. */
export interface Arguments {
  readonly [name: string]: NumberField | BitField | OneOfField | RefField;
}

export interface GoalDeclaration {
  /** What it means, for a model to read. */
  readonly about?: string;
  readonly args?: Arguments;
  /** A key of the view. It is on offer only while that is truthy, or a list that is not empty. */
  readonly when?: string;
}

export interface LineDeclaration extends GoalDeclaration {
  /** What players read. `{who}` stands for the argument `who`. */
  readonly text: string;
}

export interface AskDeclaration extends GoalDeclaration {
  /** What its button says. `{who}` stands for the argument `who`. */
  readonly label: string;
}

export interface QuestionDeclaration {
  /** What is to be decided, for a model to read. */
  readonly about: string;
  /** What rules tell the model each time. */
  readonly state?: Fields;
  /** A choice is an `f.oneOf()`, a yes or no an `f.bit()`, and a score a number with `min` and `max`. */
  readonly picks: Arguments;
  /** How long the model has, from 0.1 to 120. Default 5. */
  readonly seconds?: number;
}

export interface AiDeclaration {
  /** What a model is told of the game. */
  readonly about?: string;
  /** Keeps so many of the top `seats` for companions. Without any, an agent takes an open seat. */
  readonly companions?: number;
  /** What to call them. */
  readonly names?: readonly string[];
  /** Refuses every agent. Questions still work. */
  readonly peopleOnly?: boolean;
  /** What an AI may set out to do. */
  readonly goals?: { readonly [name: string]: GoalDeclaration };
  /** What it may say. */
  readonly lines?: { readonly [name: string]: LineDeclaration };
  /** What a person may ask of it. */
  readonly asks?: { readonly [name: string]: AskDeclaration };
  /** Keys of the view whose change makes it think again before its goal has ended. */
  readonly rethinkOn?: readonly string[];
  /** For `world.ask`. */
  readonly questions?: { readonly [name: string]: QuestionDeclaration };
}

type Words<G extends AnyGame, Key> = Part<Declared<G, 'ai'>, Key>;

/** One of a game's goals, lines or asks. Test `name` to narrow `args`. */
export type Phrase<G extends AnyGame, Key extends 'goals' | 'lines' | 'asks'> = {
  [Name in keyof Words<G, Key>]: {
    readonly name: Name;
    readonly args: ReadonlyValues<Part<Words<G, Key>[Name], 'args'>>;
  };
}[keyof Words<G, Key>];

type GivenPhrase<G extends AnyGame, Key> = {
  [Name in keyof Words<G, Key>]: {
    readonly name: Name;
    readonly args?: GivenValues<Part<Words<G, Key>[Name], 'args'>>;
  };
}[keyof Words<G, Key>];

/** What a seat is doing. */
export type Goal<G extends AnyGame> = Phrase<G, 'goals'> | { readonly name: 'none' };

/** What a seat has in a game that declares `ai`. */
export type Minded<G extends AnyGame> = G['declarations'] extends { readonly ai: object }
  ? {
      /** It is one of the top seats that are kept for companions. */
      readonly companion: boolean;
      readonly goal: Goal<G>;
    }
  : unknown;

/** What a person has asked for. `by` is undefined if they have since left. */
export type Ask<G extends AnyGame> = Phrase<G, 'asks'> & { readonly by: Seat<G> | undefined };

/** What a `floor` decides. */
export interface Decision<G extends AnyGame> {
  readonly goal?: GivenPhrase<G, 'goals'>;
  readonly line?: GivenPhrase<G, 'lines'>;
}

export type QuestionName<G extends AnyGame> = `${keyof Words<G, 'questions'> & string}`;

export type QuestionPart<G extends AnyGame, Q, Key> = Part<Part<Words<G, 'questions'>, Q>, Key>;

/** How a question was settled. */
export interface Answer<G extends AnyGame, Q extends QuestionName<G>> {
  /** What `world.ask` returned. */
  readonly id: number;
  readonly picks: ReadonlyValues<QuestionPart<G, Q, 'picks'>>;
  /** As it was asked. */
  readonly state: ReadonlyValues<QuestionPart<G, Q, 'state'>>;
  /** After a `'floor-error'` each pick is its `init`. */
  readonly by: 'model' | 'floor' | 'floor-error';
  /** Why the model did not decide. */
  readonly reason: 'none' | 'no-model' | 'timeout' | 'bad-reply';
}

export type QuestionRules<G extends AnyGame> = Closed<{
  readonly [Q in QuestionName<G>]: {
    /** Decides when no model does. */
    readonly floor: (
      state: ReadonlyValues<QuestionPart<G, Q, 'state'>>,
      world: World<G>,
    ) => GivenValues<QuestionPart<G, Q, 'picks'>>;
    /** Runs exactly once for each `world.ask`. */
    readonly settled?: (answer: Answer<G, Q>, world: World<G>) => void;
  };
}>;
