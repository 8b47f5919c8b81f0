// What a kind's `body` may say. Lengths are metres.

/** `[x, y]` or `{ x, y }`, with `z` in 3D. */
export type Offset =
  | readonly [x: number, y: number, z?: number]
  | { readonly x: number; readonly y: number; readonly z?: number };

interface Shapes {
  /** A radius, in 2D. */
  readonly circle: number;
  /** A radius, in 3D. */
  readonly sphere: number;
  readonly box: readonly [width: number, height: number, depth?: number];
  /** It stands along y, and `height` includes both caps. */
  readonly capsule: { readonly radius: number; readonly height: number };
}

type NoShape = { readonly [Name in keyof Shapes]?: never };

/** Exactly one shape. */
type OneShape = { [Name in keyof Shapes]: Pick<Shapes, Name> & Omit<NoShape, Name> }[keyof Shapes];

/** How a character walks. */
export interface CharacterDeclaration {
  /** The highest ledge that it walks on to or down from. Default 0.3. */
  readonly stepHeight?: number;
  /** The steepest ground, in radians up to 1.4. Default 0.87, which is 50°. */
  readonly maxSlope?: number;
  /** A 2D game must give it: `'-y'` if y grows down the screen. Default `'+y'`. */
  readonly up?: '+y' | '-y';
}

interface BodyOptions {
  /** It stops every other entity's `slide`, and rays and sweeps, as the map does. */
  readonly solid?: boolean;
  /** What meets it finds it turned by `heading`. Its own `slide` uses the shape unturned. */
  readonly turns?: boolean;
  /** Its `slide` stands on ground, follows slopes and climbs steps. */
  readonly character?: boolean | CharacterDeclaration;
  /** Shapes that rays and sweeps hit in place of the body. They turn with `heading`. */
  readonly regions?: { readonly [name: string]: OneShape & { readonly at?: Offset } };
  /** With `'owner'`, the player's browser says where it is, by `room.move`. Default `'step'`. */
  readonly move?: 'step' | 'owner';
  /** With `move: 'owner'`: the metres a second that the host holds it to. */
  readonly maxSpeed?: number;
}

/** One shape around `pos`, or none for a point. */
export type BodyDeclaration = (OneShape | NoShape) & BodyOptions;
