// What the parts of the view have in common.

import type { Room } from 'tickroom/client';
import { rankOf, suitOf } from './cards';
import type { game } from './game';

export type CardsRoom = Room<typeof game>;

export function element<T extends HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

/** Strings become text nodes, so a player's name is never read as HTML. */
export function make(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

export function makeCard(card: number, tag = 'span'): HTMLElement {
  const face = make(tag, `card ${suitOf(card)}`, make('b', '', rankOf(card)));
  face.dataset.rank = rankOf(card);
  face.ariaLabel = `${rankOf(card)} of ${suitOf(card)}`;
  if (tag !== 'button') face.role = 'img';
  return face;
}

/** Refills an element only when `state` has changed, so that its animations are left to run. */
export function fill(target: HTMLElement, state: unknown, children: () => (Node | string)[]): void {
  const shown = JSON.stringify(state);
  if (target.dataset.shown === shown) return;
  target.dataset.shown = shown;
  target.replaceChildren(...children());
}

export function setText(target: HTMLElement, text: string): void {
  if (target.textContent !== text) target.textContent = text;
}

/** Slides a card to where it lies from the middle of `source`. */
export function flyIn(card: Element, source: Element): void {
  if (matchMedia('(prefers-reduced-motion)').matches) return;
  const [from, to] = [source.getBoundingClientRect(), card.getBoundingClientRect()];
  const x = (from.left + from.right - to.left - to.right) / 2;
  const y = (from.top + from.bottom - to.top - to.bottom) / 2;
  card.animate([{ translate: `${x}px ${y}px`, offset: 0 }], { duration: 320, easing: 'ease-out' });
}

export function notify(text: string): void {
  element('notice').replaceChildren(make('span', '', text));
}
