// What the parts of the view have in common.

import type { KindName } from 'tickroom';
import type { Room, ViewEntity } from 'tickroom/client';
import type { game } from './game';

export type ArenaRoom = Room<typeof game>;
export type Drawn<Kind extends KindName<typeof game>> = ViewEntity<typeof game, Kind>;

const COLORS = [
  '#22b8ff',
  '#ff3d71',
  '#3ddc84',
  '#a66bff',
  '#ffc21a',
  '#ff7a1a',
  '#ff6be1',
  '#19e0d0',
];

export function seatColor(seat: number): string {
  return COLORS[seat % COLORS.length];
}

export function seatAt(room: ArenaRoom, index: number | null) {
  return room.roster.find((seat) => seat.index === index);
}

export function bodyOf(room: ArenaRoom, seat: number): Drawn<'fighter'> | undefined {
  return room.all('fighter').find((fighter) => fighter.seat === seat);
}

export function element<T extends HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}
