// A room's state: its entities from above, and every field of one kind of them.

import { make } from '../../players/ui/dom';
import { get } from '../api';
import type { ApiError } from '../api';
import { LIVE_MS } from '../page';
import type { GamePage } from '../page';
import type { RoomState } from '../types';
import { bar, card, count, patch, table } from '../ui';

const COLOURS = [
  '#2f7de1',
  '#e8833a',
  '#3aa66a',
  '#c45ad0',
  '#d6b024',
  '#2bb3c0',
  '#e0506a',
  '#8a8f9c',
];
/** The room and the seat come before the game's own kinds. */
const OWN_KINDS = 2;
const SIDE = 520;
const TITLES: Record<string, string> = { $room: 'round and shared', $seat: 'seats' };

export function inspector(page: GamePage, name: string): HTMLElement {
  let [offset, shown, skipped] = [0, 0, [] as number[]];
  const kinds = make('select', { ariaLabel: 'Kind', onchange: () => turnTo(0) });
  const [isLive, showsOwn] = [
    make('input', { type: 'checkbox', checked: true }),
    make('input', { type: 'checkbox', onchange: () => void load() }),
  ];
  const back = make('button', { onclick: () => turnTo(skipped.pop()!) }, 'Previous');
  const next = make(
    'button',
    { onclick: () => (skipped.push(offset), turnTo(offset + shown)) },
    'Next',
  );
  const [note, key] = [make('span', { className: 'hint' }), make('p', { className: 'key' })];
  const canvas = make('canvas', {
    width: SIDE,
    height: SIDE,
    role: 'img',
    ariaLabel: 'The entities, from above',
  });
  const map = make('div', { className: 'map' }, canvas, key);
  const entities = table<RoomState['entities'][0]>(
    [
      { title: 'Id', cell: ({ id }) => `${id}`, look: 'slim' },
      {
        title: 'Fields',
        cell: (entity) => fields(entity, showsOwn.checked || kinds.value.startsWith('$')),
        look: 'fields',
      },
    ],
    ({ id }) => `${id}`,
    'There are none.',
  );

  function turnTo(first: number): void {
    offset = first;
    if (first === 0) skipped = [];
    void load();
  }

  async function load(): Promise<void> {
    const asked = { name, kind: kinds.value, offset };
    const state = await get<RoomState>(`${page.api}/room/state`, asked).catch((error: ApiError) =>
      patch(note, error.message),
    );
    if (!state || asked.kind !== kinds.value || asked.offset !== offset) return;
    state.kinds.forEach(({ kind, count: total }, at) => {
      const option = kinds.options[at] ?? kinds.appendChild(make('option', {}));
      option.value = kind;
      patch(option, `${Object.hasOwn(TITLES, kind) ? TITLES[kind] : kind} (${count(total)})`);
    });
    const total = state.kinds[kinds.selectedIndex].count;
    shown = state.entities.length;
    [back.hidden, next.hidden] = [offset === 0, offset + shown >= total];
    patch(
      note,
      `${shown < total ? `${offset + 1} to ${offset + shown}, at` : 'At'} tick ${count(state.tick)}`,
    );
    entities.show(state.entities);
    map.hidden = state.dots.length === 0;
    draw(canvas, key, state);
  }

  page.keep(async () => (isLive.checked ? load() : undefined), LIVE_MS);
  const controls = bar(
    kinds,
    make('label', {}, isLive, 'Live'),
    make('label', {}, showsOwn, "The engine's fields"),
    back,
    next,
    note,
  );
  return card('State', controls, make('div', { className: 'state' }, entities.element, map));
}

function fields(entity: Record<string, unknown>, showsOwn: boolean): HTMLElement[] {
  const shown = Object.entries(entity).filter(
    ([key]) => key !== 'id' && (showsOwn || !key.startsWith('$')),
  );
  return shown.map(([key, value]) =>
    make('span', {}, make('b', {}, key), ` ${JSON.stringify(value)} `),
  );
}

function draw(canvas: HTMLCanvasElement, key: HTMLElement, { dots, kinds }: RoomState): void {
  const pen = canvas.getContext('2d')!;
  const colourOf = (kind: number): string => COLOURS[(kind - OWN_KINDS) % COLOURS.length];
  const [xs, ys] = [dots.map((dot) => dot[1]), dots.map((dot) => dot[2])];
  const [left, right, top, bottom] = [
    Math.min(...xs),
    Math.max(...xs),
    Math.min(...ys),
    Math.max(...ys),
  ];
  const scale = (SIDE - 40) / Math.max(right - left, bottom - top, 10);
  pen.clearRect(0, 0, SIDE, SIDE);
  // The first kinds are usually the players', which go on top.
  for (const [kind, x, y] of dots.toReversed()) {
    pen.fillStyle = colourOf(kind);
    pen.beginPath();
    const radius = kinds[kind].count > 50 ? 3 : 7;
    pen.arc(
      SIDE / 2 + (x - (left + right) / 2) * scale,
      SIDE / 2 + (y - (top + bottom) / 2) * scale,
      radius,
      0,
      2 * Math.PI,
    );
    pen.fill();
  }
  patch(
    key,
    kinds.map(({ kind, count: total }, at) => {
      if (at < OWN_KINDS || total === 0) return false;
      const entry = make('span', {}, kind);
      entry.style.setProperty('--colour', colourOf(at));
      return entry;
    }),
  );
}
