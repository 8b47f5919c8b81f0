// What the parts of the view have in common.

import type { SoloRoom } from 'tickroom/client';
import type { game } from './game';

export type KnightRoom = SoloRoom<typeof game>;

export const board = element('board');

export function element<T extends HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

export function isPlaying(room: KnightRoom): boolean {
  return !room.replay && !room.run.ended;
}
