// What the engine tells scripts and views about a game's columns. Rust computes all of it, in
// `crates/engine/src/declare`.

/** Where a field lies in its row: `words` words from `word` on, and `lists` lists from `list` on. */
interface Located {
  /** The field's dotted path, for error messages. */
  readonly name: string;
  /** Its name in the struct that holds it. */
  readonly key: string;
  readonly init: unknown;
  readonly word: number;
  readonly words: number;
  readonly list: number;
  readonly lists: number;
}

export interface ScalarShape extends Located {
  readonly type: 'number' | 'bit' | 'ref' | 'pulse';
  /** Whether it is a number that is never a fraction. */
  readonly whole?: boolean;
}

export interface ChoiceShape extends Located {
  readonly type: 'oneOf';
  readonly values: readonly string[];
}

export interface VectorShape extends Located {
  readonly type: 'vec';
}

export interface TextShape extends Located {
  readonly type: 'text';
}

/** Each item is a row of its own. In a map, that row's first list is the key. */
export interface ItemsShape extends Located {
  readonly type: 'list' | 'map';
  readonly item: Shape;
}

export interface StructShape extends Located {
  readonly type: 'struct';
  readonly fields: readonly Shape[];
}

export type Shape = ScalarShape | ChoiceShape | VectorShape | TextShape | ItemsShape | StructShape;

export interface KindShape {
  readonly name: string;
  readonly words: number;
  /** The author's fields. */
  readonly fields: StructShape;
  /** The name of the field marked `score`. */
  readonly score: string | null;
  readonly player?: boolean;
  /** The names of its body's regions. */
  readonly regions?: readonly string[];
  /** The `ref` field that names its carrier, and where it sits on that. */
  readonly attach?: { readonly to: string; readonly offset: Point };
  /** For the room and the seat: the engine's own fields. */
  readonly own?: StructShape;
  /** For the seat: the join options. */
  readonly options?: StructShape;
}

export interface Point {
  readonly x: number;
  readonly y: number;
  /** Only in 3D. */
  readonly z?: number;
}

/** For a line or an ask, by name: what players read, and which of its arguments are entities. */
export type Captions = Readonly<
  Record<string, { readonly text: string; readonly refs: readonly string[] }>
>;

export interface Shapes {
  /** In a game with seats for an AI. */
  readonly ai: { readonly say: Captions; readonly ask: Captions } | null;
  readonly chat: {
    readonly mode: 'off' | 'emotes' | 'lines' | 'text';
    readonly emotes: readonly string[];
    readonly lines: readonly string[];
  };
  readonly votes: readonly {
    readonly name: string;
    readonly question: string;
    readonly options: readonly string[];
    /** Whether players may call it. */
    readonly players: boolean;
  }[];
  readonly match: { readonly preset: string; readonly minPlayers: number } | null;
  /** In a game with no rules. */
  readonly relay: { readonly stepsPerUnit: number } | null;
  /** The number of each engine call. */
  readonly calls: Readonly<Record<string, number>>;
  readonly ioLength: number;
  /** The words that every declared kind starts with. */
  readonly columns: Readonly<
    Record<'pos' | 'vel' | 'heading' | 'placed' | 'seat' | 'owner', number> &
      // The seat's copy of its body's score, and the room's count of seats, where a view needs them.
      Record<'score' | 'headcount', number | null>
  >;
  readonly dimensions: number;
  /** Whether any body has `move: 'owner'`. */
  readonly claims: boolean;
  readonly solo: boolean;
  /** The names of the map's zones. */
  readonly zones: readonly string[];
  readonly tickRate: number;
  readonly tune: Readonly<Record<string, number>>;
  readonly teams: readonly string[];
  /** The room, the seat, then the declared kinds. */
  readonly kinds: readonly KindShape[];
  readonly input: StructShape;
  readonly options: StructShape;
  readonly events: readonly StructShape[];
  readonly commands: readonly StructShape[];
  readonly effects: readonly StructShape[];
  readonly map: { readonly spots: Readonly<Record<string, readonly Point[]>> };
}

export const ROOM_KIND = 0;
export const SEAT_KIND = 1;
/** The id of the entity that holds the round and the `shared` fields. */
export const ROOM_ID = 1;
/** An id is a slot, then this many bits of generation. */
export const GENERATION_BITS = 12;

/** The key of a map's entry, as a field of the entry's row. */
export const KEY: TextShape = {
  type: 'text',
  name: 'a key',
  key: '',
  init: '',
  word: 0,
  words: 0,
  list: 0,
  lists: 1,
};

/** Makes a function that turns a declared name into its number, or says what it could have been. */
export function numbering(
  what: string,
  declared: readonly { readonly name: string }[],
  first = 0,
): (name: unknown) => number {
  const numbers = new Map<unknown, number>();
  for (let at = first; at < declared.length; at++) numbers.set(declared[at].name, at);
  return (name) => {
    const found = numbers.get(name);
    if (found !== undefined) return found;
    const known =
      [...numbers.keys()].filter((key) => (key as string)[0] !== '$').join(', ') || 'none';
    throw new TypeError(`there is no ${what} '${String(name)}'; game.ts declares: ${known}`);
  };
}
