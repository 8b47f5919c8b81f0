// What the parts of the view have in common.

import type { Room } from 'tickroom/client';
import type { game } from './game';

export type CoinsRoom = Room<typeof game>;

const COLORS = [
  '#5cc8ff',
  '#ff7b9c',
  '#7be495',
  '#c39bff',
  '#ff9f5a',
  '#52e3d6',
  '#f58bea',
  '#dfe6f5',
];

export function seatColor(seat: number): string {
  return COLORS[seat % COLORS.length];
}

export function element<T extends HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}
