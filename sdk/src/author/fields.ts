// What a field's declaration looks like, and the type of value that follows from it.

import type { Vec } from './vec';
import type { Vec3 } from './vec3';

declare const entityId: unique symbol;
declare const nothing: unique symbol;

/** Names one entity. It is a number, but not every number is one. */
export type EntityId = number & { readonly [entityId]: true };

/** An entity, or its id. */
export type EntityOrId = EntityId | { readonly id: EntityId };

/**
 * Who is sent a field: everyone, the seat that owns its entity, that seat's team, the owner and
 * (while a round is over) everyone, or nobody. Whoever is not sent it sees its `init`.
 */
export type Visibility = 'public' | 'owner' | 'team' | 'results' | 'host';

export interface VisibilityOption {
  /** On a field of a kind, of `seat` or of `shared`. Default `'public'`. */
  readonly visibility?: Visibility;
}

/** What an argument or a pick under `ai` may be told. */
export interface ArgumentOptions {
  /** What it means, for a model to read. */
  readonly about?: string;
  /** The key of the view that lists its values, or objects with them as `id`. A `ref` needs one. */
  readonly from?: string;
}

/** What every field but a `ref` may be told. */
export interface InitOption<T> extends VisibilityOption, ArgumentOptions {
  /**
   * On a top-level field of `seat`: it belongs to the player, and outlasts the room. It is loaded
   * before `join` from their key `server:<field>`, and stored whenever rules change it.
   */
  readonly saved?: true;
  /** The value that the field starts with. For an input, its value when nobody is at the controls. */
  readonly init?: T;
}

/** What a field that can be interpolated may be told. */
export interface SmoothOptions<T> extends InitOption<T> {
  /** Views see the value glide from tick to tick, as `pos` does. Not inside a list or a map. */
  readonly smooth?: boolean;
}

/** What a number field may be told. */
export interface NumberOptions extends SmoothOptions<number> {
  /** Rounds are ranked by this field, highest first. One field of a player kind, or of `seat`. */
  readonly score?: boolean;
  /** For an argument or a pick under `ai`: the least that it may be, and the most. */
  readonly min?: number;
  readonly max?: number;
}

export interface NumberField extends NumberOptions {
  readonly type: 'u8' | 'u16' | 'u32' | 'i8' | 'i16' | 'i32' | 'fix' | 'f32' | 'tick' | 'angle';
}

export interface HeldInput {
  readonly type: 'held';
}

export interface PressInput {
  readonly type: 'press';
}

export interface PulseInput {
  readonly type: 'pulse';
}

export interface BitField extends InitOption<boolean> {
  readonly type: 'bit';
}

export interface VecField extends SmoothOptions<Vec> {
  readonly type: 'vec' | 'dir';
}

export interface Vec3Field extends SmoothOptions<Vec3> {
  readonly type: 'vec3' | 'dir3';
}

export interface RefField extends VisibilityOption, ArgumentOptions {
  readonly type: 'ref';
}

export interface TextField extends InitOption<string> {
  readonly type: 'text';
  readonly max: number;
}

export interface OneOfField<Name extends string = string> extends InitOption<Name> {
  readonly type: 'oneOf';
  readonly values: readonly Name[];
}

export interface ListField<Item = Field> extends InitOption<unknown> {
  readonly type: 'list';
  readonly of: Item;
  readonly max: number;
}

export interface MapField<Item = Field> extends InitOption<unknown> {
  readonly type: 'map';
  readonly of: Item;
  readonly max: number;
}

export interface StructField<Members = Fields> extends SmoothOptions<unknown> {
  readonly type: 'struct';
  readonly fields: Members;
}

type ScalarField = NumberField | BitField | VecField | Vec3Field | RefField | OneOfField;

/** The declaration of a field that is stored or sent, as `f` makes it. */
export type Field = ScalarField | TextField | ListField | MapField | StructField;

/** Field declarations by name. */
export interface Fields {
  readonly [name: string]: Field;
}

/** A field that an input can have: anything without text, a list or a map. */
export type InputField =
  ScalarField | HeldInput | PressInput | PulseInput | StructField<InputFields>;

export interface InputFields {
  readonly [name: string]: InputField;
}

/** The value of a field that has no parts to write. */
type PlainValue<F> = F extends NumberField | HeldInput
  ? number
  : F extends BitField | PressInput
    ? boolean
    : F extends VecField
      ? Vec
      : F extends Vec3Field
        ? Vec3
        : F extends RefField
          ? EntityId | null
          : F extends OneOfField<infer Name>
            ? Name
            : F extends PulseInput
              ? readonly number[]
              : string;

/** What rules read from the field `F`. Writing to a list, map or struct changes the room. */
export type Value<F> =
  F extends ListField<infer Item>
    ? Value<Item>[]
    : F extends MapField<infer Item>
      ? Map<string, Value<Item>>
      : F extends StructField<infer Members>
        ? Values<Members>
        : PlainValue<F>;

/** The value of the field `F` where it cannot be changed: in a view, or in another player's step. */
export type ReadonlyValue<F> =
  F extends ListField<infer Item>
    ? readonly ReadonlyValue<Item>[]
    : F extends MapField<infer Item>
      ? ReadonlyMap<string, ReadonlyValue<Item>>
      : F extends StructField<infer Members>
        ? ReadonlyValues<Members>
        : PlainValue<F>;

/** What may be passed for the field `F` in a payload, an input or a new entity's fields. */
export type GivenValue<F> =
  F extends ListField<infer Item>
    ? readonly GivenValue<Item>[]
    : F extends MapField<infer Item>
      ? ReadonlyMap<string, GivenValue<Item>> | { readonly [key: string]: GivenValue<Item> }
      : F extends StructField<infer Members>
        ? GivenValues<Members>
        : F extends HeldInput
          ? number | boolean
          : F extends RefField
            ? EntityOrId | null
            : F extends PulseInput
              ? number | readonly number[] | undefined
              : PlainValue<F>;

// `& {}` makes messages and tooltips show the members, and not the declarations behind them.

export type Values<Fs> = { -readonly [Name in keyof Fs]: Value<Fs[Name]> } & {};

export type ReadonlyValues<Fs> = { readonly [Name in keyof Fs]: ReadonlyValue<Fs[Name]> } & {};

/** Members that are left out take their `init`. */
export type GivenValues<Fs> = Closed<{ -readonly [Name in keyof Fs]?: GivenValue<Fs[Name]> }>;

/** An object with no members, because the game declares none here. */
export interface NothingDeclared {
  readonly [nothing]?: never;
}

/** `T`, except that an empty `T` refuses every name: TypeScript lets anything pass for `{}`. */
export type Closed<T> = [keyof T] extends [never] ? NothingDeclared : T;
