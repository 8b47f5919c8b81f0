// Votes and AI seats as a view reads them, from the fields that the engine adds to the room.

import type { Captions } from '../runtime/shapes';
import type { OpenRoom } from './room';

interface Phrase {
  readonly name: string;
  readonly args: Record<string, unknown>;
}

/** A roster's entry, with the engine's fields. */
export interface Entry {
  readonly index: number;
  readonly name: string;
  readonly body: number | null;
  readonly ballot?: number;
  readonly asked?: boolean;
  readonly asks?: readonly Phrase[];
}

export interface Poll {
  readonly topic: string;
  readonly number: number;
  readonly endsAt: number;
  readonly caller: number;
  readonly voters: number;
  readonly counts: readonly number[];
}

export function entryOf(room: OpenRoom, seat: unknown): Entry | undefined {
  return (room.roster as Entry[]).find(({ index }) => index === seat);
}

export function openVote(room: OpenRoom, poll: Poll | undefined): object | null {
  const topic = room.voteTopics.find(({ name }) => name === poll?.topic);
  if (!poll || !topic) return null;
  return {
    ...topic,
    counts: [...poll.counts],
    voters: poll.voters,
    secondsLeft: Math.max(0, poll.endsAt - room.tick) / room.tickRate,
    caller: poll.caller ? poll.caller - 1 : null,
    mine: topic.options[(entryOf(room, room.seat)?.ballot ?? 0) - 1] ?? null,
  };
}

/** A line or an ask as players read it. An entity goes by its seat's name, or else by its kind. */
export function caption(room: OpenRoom, captions: Captions, { name, args }: Phrase): string {
  const { text, refs } = captions[name];
  return text.replace(/{(.*?)}/g, (_, key: string) => {
    if (!refs.includes(key)) return `${args[key]}`;
    const entity = room.get(args[key] as number) as { seat: number; kind: string } | undefined;
    return entryOf(room, entity?.seat)?.name ?? entity?.kind ?? '…';
  });
}

export function askButtons(room: OpenRoom, captions: Captions | undefined): object[] {
  if (room.seat === null || !captions) return [];
  return (room.roster as Entry[]).flatMap(({ index: seat, asked, asks = [] }) =>
    asked ? [] : asks.map((ask) => ({ ...ask, seat, label: caption(room, captions, ask) })),
  );
}
