// What only a host's script has: the `world` methods and the handlers of AI seats, questions, votes
// and chat. `crates/engine/src/simulation` reads what these yield.

import type { Extension } from './boot';
import { handleOf } from './entities';
import { call, checked, op, push, stream } from './link';
import { load } from './live/fields';
import { placeOf } from './live/place';
import { ROOM_ID, ROOM_KIND, SEAT_KIND, numbering } from './shapes';
import type { ChoiceShape, Shape, Shapes, StructShape } from './shapes';
import { encode, idOf, isObject, mismatch, read, writeText } from './values';
import { streaming } from './world';

const VIEW_BYTES = 2048;
const QUESTION = '$question.';
const PARTS = ['goals', 'lines', 'asks'] as const;

type Plain = Record<string, unknown>;

interface Word {
  readonly when?: string;
  readonly args?: Record<string, { readonly from?: string }>;
}

interface Declared extends Partial<Record<(typeof PARTS)[number], Record<string, Word>>> {
  readonly rethinkOn?: readonly string[];
  readonly questions?: Record<string, { readonly seconds?: number }>;
}

export function company(declarations: { ai?: Declared } | undefined): Extension {
  const ai = declarations?.ai ?? {};
  return {
    methods: (shapes) => methods(ai, shapes),
    caller([role, name, part], handler, { shapes, kind, world }) {
      const named = (declared: readonly StructShape[], wanted: string): StructShape =>
        declared.find((shape) => shape.name === wanted)!;
      if (role === 'view')
        return (self) => give(describe(ai, shapes, handler(handleOf(self, kind), world)));
      if (role === 'floor') {
        const shape = named(shapes.commands, '$ask');
        return (self) => {
          const ask = askFrom(ai, read(shape, stream()) as Plain);
          give(decision(shapes, handler(handleOf(self, kind), ask, world)));
        };
      }
      if (role === 'chat') {
        const shape = named(shapes.commands, '$chat');
        return (seat) =>
          give(audience(shapes, handler(handleOf(seat, kind), read(shape, stream()), world)));
      }
      if (role !== 'questions') return undefined;
      const answer = named(shapes.events, `$answer.${name}`);
      if (part === 'settled') return () => handler(read(answer, stream()), world);
      const state = named(shapes.events, QUESTION + name);
      const picks = { ...member(answer, 'picks'), name: "the floor's result" };
      return () => give(strictly(picks, handler(read(state, stream()), world)));
    },
  };
}

function methods(ai: Declared, shapes: Shapes): object {
  const [event, command] = [
    streaming('event', shapes.events),
    streaming('command', shapes.commands),
  ];
  const questions = Object.entries(ai.questions ?? {});
  const questionOf = numbering(
    'question',
    questions.map(([name]) => ({ name })),
  );
  const [events, waits] = [
    questions.map(([name]) => QUESTION + name),
    questions.map(([, { seconds = 5 }]) => seconds),
  ];
  const topicOf = numbering('vote', shapes.votes);
  const vote = member(shapes.kinds[ROOM_KIND].fields, 'vote');
  const topic = vote?.fields && member(vote, 'topic');
  const hasGoals = shapes.ai !== null;
  const report = (failed: boolean): void => {
    if (!hasGoals) throw new TypeError('goals need `ai` in game.ts');
    checked(call(op.Command, command('$report', { failed })));
  };
  return {
    ask(name: string, state?: unknown): number {
      const at = questionOf(name);
      return checked(call(op.After, ROOM_ID, event(events[at], state), waits[at]));
    },
    goalDone: (): void => report(false),
    goalFailed: (): void => report(true),
    callVote(name: string): boolean {
      topicOf(name);
      if (load(topic, placeOf(ROOM_ID)) !== 'none') return false;
      checked(call(op.Send, ROOM_ID, event('$call', { topic: name })));
      return true;
    },
  };
}

function member(struct: StructShape, wanted: string): StructShape {
  return struct.fields.find(({ key }) => key === wanted) as StructShape;
}

function give(numbers: readonly number[]): void {
  push(numbers);
  checked(call(op.Yield));
}

/** What is left out takes its `init`, so a misspelt name would otherwise pass unnoticed. */
function strictly(shape: StructShape, value: unknown): number[] {
  const names = shape.fields.map(({ key }) => key);
  const numbers = encode(shape, value);
  const stray = Object.keys(value as object).find((key) => !names.includes(key));
  if (stray !== undefined)
    throw new TypeError(`${shape.name} has no '${stray}'; it has: ${names.join(', ') || 'none'}`);
  return numbers;
}

/** The effect whose `name` and `args` are those of this part of the vocabulary. */
function effectOf(shapes: Shapes, part: (typeof PARTS)[number]): StructShape {
  const wanted = { goals: 'goal', lines: 'say', asks: 'ask' }[part];
  return shapes.effects.find(({ name }) => name === wanted)!;
}

/** The row has the arguments of every ask, and a floor gets only this one's. */
function askFrom(ai: Declared, { seat, name, args }: Plain): object | undefined {
  if (name === 'none') return undefined;
  const id = checked(call(op.SeatAt, seat as number));
  const keys = Object.keys(ai.asks![name as string].args ?? {});
  const own = Object.fromEntries(keys.map((key) => [key, (args as Plain)[key]]));
  return { name, args: own, by: id === 0 ? undefined : handleOf(id, SEAT_KIND) };
}

function decision(shapes: Shapes, result: unknown = {}): number[] {
  const { goal, line, ...rest } = (result ?? {}) as Plain;
  if (Object.keys(rest).length > 0) throw mismatch("floor's result", '{ goal, line }', result);
  const phrase = (part: 'goals' | 'lines', given: unknown): number[] => {
    const effect = effectOf(shapes, part);
    const [names, args] = [member(effect, 'name') as Shape as ChoiceShape, member(effect, 'args')];
    if (!given) return [0, ...encode(args, {})];
    const { name, args: values = {} } = given as Plain;
    if (!names.values.includes(name as string, 1))
      throw mismatch(
        `${part.slice(0, -1)}.name`,
        `one of '${names.values.slice(1).join("', '")}'`,
        name,
      );
    return [
      names.values.indexOf(name as string),
      ...strictly({ ...args, name: `\`${name}\`` }, values),
    ];
  };
  return [...phrase('goals', goal), ...phrase('lines', line)];
}

function audience({ teams }: Shapes, result: unknown): number[] {
  if (result === undefined) return [];
  if (result === 'all') return [0];
  if (result === 'team' && teams.length > 0) return [1];
  const seats = result === 'nobody' ? [] : [result].flat();
  // A slip must never make a secret public.
  if (
    !seats.every(
      (seat) => isObject(seat) && checked(call(op.KindOf, idOf(seat, 'chat'))) === SEAT_KIND,
    )
  )
    throw mismatch(
      "chat's result",
      `'all', ${teams.length > 0 ? "'team', " : ''}'nobody' or seats`,
      result,
    );
  return [2, ...seats.map((seat) => idOf(seat, 'chat'))];
}

/** A view as JSON, with its numbers cut to two decimals. */
function viewText(view: unknown): string {
  if (!isObject(view) || Array.isArray(view)) throw mismatch("view's result", 'an object', view);
  const tooLong = (): RangeError =>
    new RangeError(`a view may have ${VIEW_BYTES} bytes of JSON; list fewer things`);
  let values = 0;
  const text = JSON.stringify(view, (_, value: unknown) => {
    if (++values > VIEW_BYTES) throw tooLong();
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Set) return [...value];
    return typeof value === 'number' ? Math.round(value * 100) / 100 : value;
  });
  let bytes = 0;
  for (const char of text) {
    const point = char.codePointAt(0)!;
    bytes += point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
    if (bytes > VIEW_BYTES) throw tooLong();
  }
  return text;
}

/** The view, its keys in `rethinkOn`, and what it allows of each word. */
function describe(ai: Declared, shapes: Shapes, result: unknown): number[] {
  const text = viewText(result);
  const [view, out] = [JSON.parse(text) as Plain, [] as number[]];
  const get = (key: string): unknown => {
    if (Object.hasOwn(result as object, key)) return view[key] ?? null;
    throw new TypeError(`the view has no '${key}', which game.ts names`);
  };
  writeText(text, out);
  writeText(JSON.stringify((ai.rethinkOn ?? []).map(get)), out);
  for (const part of PARTS) {
    const shapesOfArgs = member(effectOf(shapes, part), 'args');
    for (const { when, args = {} } of Object.values(ai[part] ?? {})) {
      const condition = when === undefined || get(when);
      out.push(Number(Array.isArray(condition) ? condition.length > 0 : Boolean(condition)));
      for (const [key, { from }] of Object.entries(args)) {
        if (from === undefined) continue;
        const shape = { ...member(shapesOfArgs, key), name: `the view's ${from}` };
        const items = [get(from) ?? []]
          .flat()
          .map((item) => (isObject(item) ? (item as Plain).id : item));
        out.push(items.length, ...items.flatMap((item) => encode(shape, item)));
      }
    }
  }
  return out;
}
