// What the parts of the view have in common.

import type { Room, ViewEntity } from 'tickroom/client';
import type { game } from './game';

export type BlocksRoom = Room<typeof game>;
export type Board = ViewEntity<typeof game, 'board'>;

export function element<T extends HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

export function setText(target: Element, text: string): void {
  if (target.textContent !== text) target.textContent = text;
}

export function isUnderWay({ round }: BlocksRoom): boolean {
  return round.phase === 'countdown' || round.phase === 'live';
}

export function everyFrame(run: () => void): void {
  requestAnimationFrame(() => everyFrame(run));
  run();
}
