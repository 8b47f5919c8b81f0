// What the elements have in common.

import type { RoomError } from '../client/error';
import type { Room } from '../client/types';
import { insulate, make, shelter } from '../players/ui/dom';
import type { Child } from '../players/ui/dom';
import { STYLE } from './style';
import type { TalkTexts } from './texts';

/** A room of a game that may declare anything. */
export type AnyRoom = Room<{
  readonly declarations: {
    readonly teams: readonly string[];
    readonly votes: Record<string, { readonly options: readonly string[] }>;
    readonly ai: {
      readonly lines: Record<string, { text: string }>;
      readonly asks: Record<string, { label: string }>;
    };
  };
}> & { readonly hasTeams: boolean; readonly hasAi: boolean };

export interface Panel {
  readonly host: HTMLElement;
  readonly room: AnyRoom;
  /** Aborts when the element or the room goes. */
  readonly signal: AbortSignal;
  readonly texts: TalkTexts;
}

const NOTE_MS = 5000;

/** An element with a class, which a page can style as a `::part` of the same name. */
export function part<Tag extends keyof HTMLElementTagNameMap>(
  name: string,
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = make(tag, { ...properties, className: name }, ...children);
  element.part.value = name;
  return element;
}

/** A click by pointer gives the focus back to the game, or its Space key would press the button again. */
export function button(name: string, label: Child, act: () => unknown): HTMLButtonElement {
  const element = part(name, 'button', { type: 'button' }, label);
  element.addEventListener('click', ({ detail }) => {
    if (detail > 0) element.blur();
    act();
  });
  return element;
}

export function frame({ host }: Panel, label: string, ...children: Child[]): HTMLElement {
  const panel = part('panel', 'section', { ariaLabel: label }, ...children);
  insulate(panel);
  shelter(host, STYLE, panel);
  return panel;
}

/** A line that says for a while why something was refused, and what makes it say so. */
export function complaints({
  texts,
}: Panel): [HTMLElement, (attempt: Promise<void>) => Promise<boolean>] {
  const note = part('note', 'p', { role: 'status' });
  let timer = 0;
  const tell = (error?: RoomError): boolean => {
    note.textContent = error ? (texts.messages[error.code] ?? error.message) : '';
    clearTimeout(timer);
    timer = setTimeout(() => (note.textContent = ''), NOTE_MS);
    return !error;
  };
  return [note, (attempt) => attempt.then(() => tell(), tell)];
}

/**
 * Makes a function that keeps a parent's children in step with a list. A child whose key stays is
 * left alone, so that it keeps the focus and a screen reader does not read it again.
 */
export function keyed<T>(
  parent: HTMLElement,
  keyOf: (item: T) => string,
  create: (item: T) => HTMLElement,
): (items: readonly T[]) => HTMLElement[] {
  let known = new Map<string, HTMLElement>();
  return (items) => {
    const next = new Map(
      items.map((item) => [keyOf(item), known.get(keyOf(item)) ?? create(item)]),
    );
    for (const [key, child] of known) if (!next.has(key)) child.remove();
    known = next;
    let place = parent.firstElementChild;
    for (const child of next.values()) {
      if (child === place) place = place.nextElementSibling;
      else parent.insertBefore(child, place);
    }
    return [...next.values()];
  };
}

/** Rooms are drawn every frame, so this touches the page only when it must. */
export function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

/** What the server says that a seat is, if it is not a person. */
export function driverOf({ texts }: Panel, driver: string | undefined): string {
  return driver === 'ai' ? texts.ai : driver === 'bot' ? texts.bot : '';
}
