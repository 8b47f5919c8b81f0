// The console's parts. All text goes in as text nodes, and the page's policy forbids any other way.

import { make, present } from '../players/ui/dom';
import type { Child } from '../players/ui/dom';
import type { Page } from './page';

export type Cell = Child | Child[];

export interface Column<T> {
  readonly title: string;
  readonly cell: (row: T) => Cell;
  /** A class for its cells, such as `number`. */
  readonly look?: string;
}

export interface Table<T> {
  readonly element: HTMLElement;
  show(rows: readonly T[]): void;
}

export function card(title: Cell, ...children: Child[]): HTMLElement {
  return make('section', { className: 'card' }, make('h2', {}, ...[title].flat()), ...children);
}

export function bar(...children: Child[]): HTMLElement {
  return make('div', { className: 'bar' }, ...children);
}

/** A player's or a room's name, which may run in either direction. */
export function name(text: string): HTMLElement {
  return make('bdi', {}, text);
}

export function link(href: string, text: string): HTMLElement {
  return make('a', { href }, name(text));
}

/** To a game's page, which gets no handle on this one. */
export function outward(href: string, text: string): HTMLElement {
  return make(
    'a',
    { href, className: 'button', target: '_blank', rel: 'noopener noreferrer' },
    text,
  );
}

export function tag(text: string, look = ''): HTMLElement {
  return make('span', { className: `tag ${look}` }, text);
}

export function code(text: string): HTMLElement {
  return make('code', {}, text);
}

export function action(
  page: Page,
  text: string,
  run: () => Promise<string | false>,
  className = '',
): HTMLButtonElement {
  return make('button', { className, onclick: () => void page.act(run) }, text);
}

/** Leaves alone what has not changed, so that it keeps the focus and the selection. */
export function patch(parent: Element, ...children: Cell[]): void {
  const fresh = parent.cloneNode() as Element;
  fresh.append(...present(children.flat()));
  if (!fresh.isEqualNode(parent)) parent.replaceChildren(...fresh.childNodes);
}

/** A row's buttons are kept while its key is, so the key must have all that they act on. */
export function table<T>(
  columns: readonly Column<T>[],
  keyOf: (row: T, at: number) => string,
  none: string,
): Table<T> {
  const body = make('tbody', {});
  const titles = columns.map(({ title, look = '' }) =>
    make('th', { className: look, scope: 'col' }, title),
  );
  const grid = make('table', { hidden: true }, make('thead', {}, make('tr', {}, ...titles)), body);
  const note = make('p', { className: 'hint' }, 'Loading…');
  let known = new Map<string, HTMLElement>();
  const blank = (): HTMLElement =>
    make('tr', {}, ...columns.map(({ look = '' }) => make('td', { className: look })));
  return {
    element: make('div', { className: 'table' }, grid, note),
    show(rows) {
      const lines = rows.map(
        (row, at) => [keyOf(row, at), known.get(keyOf(row, at)) ?? blank()] as const,
      );
      lines.forEach(([, line], at) =>
        columns.forEach(({ cell }, column) => patch(line.children[column], cell(rows[at]))),
      );
      const isSame =
        lines.length === body.children.length &&
        lines.every(([, line], at) => line === body.children[at]);
      if (!isSame) body.replaceChildren(...lines.map(([, line]) => line));
      known = new Map(lines);
      [grid.hidden, note.hidden, note.textContent] = [rows.length === 0, rows.length > 0, none];
    },
  };
}

/** Submitting it goes to the address that `addressFor` gives. */
export function search(
  label: string,
  value: string | null,
  addressFor: (text: string) => string,
): HTMLElement {
  const input = make('input', {
    type: 'search',
    placeholder: label,
    ariaLabel: label,
    value: value ?? '',
  });
  const onsubmit = (event: Event): void => {
    event.preventDefault();
    location.hash = addressFor(input.value);
  };
  return make(
    'form',
    { className: 'search', role: 'search', onsubmit },
    input,
    make('button', {}, 'Search'),
  );
}

export function count(number: number | null): string {
  return number?.toLocaleString('en') ?? '';
}

export function bytes(number: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, number)) / 3));
  return `${Number((number / 1000 ** power).toPrecision(3))} ${['B', 'kB', 'MB', 'GB'][power]}`;
}

export function milliseconds(number: number | null): string {
  return number === null ? '' : `${Number(number.toPrecision(number < 10 ? 2 : 3))} ms`;
}

export function moment(ms: number | null, otherwise = ''): string {
  return ms === null
    ? otherwise
    : new Date(ms).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
}
