// The functions that declare fields. They only build JSON; the build checks it.

import type {
  ArgumentOptions,
  BitField,
  Field,
  Fields,
  GivenValue,
  GivenValues,
  HeldInput,
  InitOption,
  InputFields,
  ListField,
  MapField,
  NumberField,
  NumberOptions,
  OneOfField,
  PressInput,
  PulseInput,
  RefField,
  SmoothOptions,
  StructField,
  TextField,
  Vec3Field,
  VecField,
  VisibilityOption,
} from './fields';
import type { Vec } from './vec';
import type { Vec3 } from './vec3';

/** One of a few names. It starts as the first. */
function oneOf<const Name extends string>(...values: [Name, ...Name[]]): OneOfField<Name>;
/** One of a few names. It starts as `init`, or else as the first. */
function oneOf<const Name extends string>(
  values: readonly Name[],
  options?: InitOption<NoInfer<Name>>,
): OneOfField<Name>;
function oneOf(...args: unknown[]): OneOfField {
  const [values, options] = args;
  if (Array.isArray(values)) return { ...(options as InitOption<string>), type: 'oneOf', values };
  return { type: 'oneOf', values: args as string[] };
}

/**
 * Field types. A number is rounded and clamped to its type as it is written, and NaN becomes 0.
 * Without `init`, a field starts as zero, false, null or empty.
 */
export const f = {
  /** A whole number from 0 to 255. */
  u8: (options?: NumberOptions): NumberField => ({ ...options, type: 'u8' }),

  /** A whole number from 0 to 65,535. */
  u16: (options?: NumberOptions): NumberField => ({ ...options, type: 'u16' }),

  /** A whole number from 0 to 4,294,967,295. */
  u32: (options?: NumberOptions): NumberField => ({ ...options, type: 'u32' }),

  /** A whole number from -128 to 127. */
  i8: (options?: NumberOptions): NumberField => ({ ...options, type: 'i8' }),

  /** A whole number from -32,768 to 32,767. */
  i16: (options?: NumberOptions): NumberField => ({ ...options, type: 'i16' }),

  /** A whole number from -2,147,483,648 to 2,147,483,647. */
  i32: (options?: NumberOptions): NumberField => ({ ...options, type: 'i32' }),

  /** A number in exact thousandths, up to ±2,147,483. */
  fix: (options?: NumberOptions): NumberField => ({ ...options, type: 'fix' }),

  /** A 32-bit floating-point number. */
  f32: (options?: NumberOptions): NumberField => ({ ...options, type: 'f32' }),

  /** A moment, to compare with `world.tick`: the way to keep a cooldown. */
  tick: (options?: InitOption<number>): NumberField => ({ ...options, type: 'tick' }),

  /** Radians in 16 bits. It wraps round, and reads from -π up to π. */
  angle: (options?: SmoothOptions<number>): NumberField => ({ ...options, type: 'angle' }),

  /** True or false. */
  bit: (options?: InitOption<boolean>): BitField => ({ ...options, type: 'bit' }),

  /** A vector. It is written whole: `self.goal = { x, y }`. */
  vec: (options?: SmoothOptions<Vec>): VecField => ({ ...options, type: 'vec' }),

  /** A direction: a vector that is scaled to length 1 as it is written. Zero stays zero. */
  dir: (options?: SmoothOptions<Vec>): VecField => ({ ...options, type: 'dir' }),

  /** A vector with `x`, `y` and `z`. */
  vec3: (options?: SmoothOptions<Vec3>): Vec3Field => ({ ...options, type: 'vec3' }),

  /** A direction with `x`, `y` and `z`. */
  dir3: (options?: SmoothOptions<Vec3>): Vec3Field => ({ ...options, type: 'dir3' }),

  /** An entity's id, or null. `world.get` finds the entity, if it is still there. */
  ref: (options?: VisibilityOption & ArgumentOptions): RefField => ({ ...options, type: 'ref' }),

  /** An input that is true in exactly one step each time its control goes down. */
  press: (): PressInput => ({ type: 'press' }),

  /**
   * An action with a value from 0 to 254, such as a weapon's slot. A step reads the values of its
   * tick as a list, in order, so two in one tick are both acted on.
   */
  pulse: (): PulseInput => ({ type: 'pulse' }),

  /**
   * An input from -1 to 1, for a stick or a key. A step reads its mean over the tick, so a short
   * tap moves a body the same distance wherever the edges of the ticks fall.
   */
  held: (): HeldInput => ({ type: 'held' }),

  /** A string of up to `max` code points. Writing a longer one throws. */
  text: (max: number, options?: InitOption<string>): TextField => ({
    ...options,
    type: 'text',
    max,
  }),

  oneOf,

  /** An array of up to `max` items. Only the items that change are sent. */
  list: <Item extends Field>(
    of: Item,
    max: number,
    options?: InitOption<readonly GivenValue<NoInfer<Item>>[]>,
  ): ListField<Item> => ({ ...options, type: 'list', of, max }),

  /** A `Map` of up to `max` entries, in key order. A key is a string of up to 64 characters. */
  map: <Item extends Field>(
    of: Item,
    max: number,
    options?: InitOption<{ readonly [key: string]: GivenValue<NoInfer<Item>> }>,
  ): MapField<Item> => ({ ...options, type: 'map', of, max }),

  /** An object with the given members. */
  struct: <Members extends Fields | InputFields>(
    fields: Members,
    options?: SmoothOptions<NoInfer<GivenValues<Members>>>,
  ): StructField<Members> => ({ ...options, type: 'struct', fields }),
};
