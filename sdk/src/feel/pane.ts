// One player: the game's own page in a frame, with a link, storage and graphs of its own.

import type { Room } from '../client/types';
import { copyTemplate, find, setText } from './dom';
import { Graph } from './graph';
import { History } from './history';
import { Link } from './link';
import { METRICS } from './metrics';
import type { Conditions } from './pipe';
import { describe } from './settings';
import { separateStorage } from './storage';

const COLORS = ['#5cc8ff', '#ffc857', '#6fe3a0', '#c9a2ff'];

/** In a smaller pane the page is drawn scaled down, since few games lay out in less. */
const [LEAST_WIDTH_PX, LEAST_HEIGHT_PX] = [480, 360];

type View = typeof window & { readonly tickroom?: Room };

export function colorOf(player: number): string {
  return COLORS[player - 1];
}

export class Pane {
  readonly element = copyTemplate('pane');
  readonly player: number;
  readonly link: Link;

  readonly #frame = find<HTMLIFrameElement>('iframe', this.element);
  readonly #history = new History();
  readonly #graphs: readonly Graph[];

  /** `onPage` gets the window of each page that the pane loads, before the game's modules run. */
  constructor(player: number, conditions: Conditions, onPage: (view: Window) => void) {
    this.player = player;
    this.link = new Link(conditions);
    this.#graphs = METRICS.map((metric) => new Graph(metric, colorOf(player)));
    find('.graphs', this.element).append(...this.#graphs.map((graph) => graph.element));
    this.element.style.setProperty('--player', colorOf(player));
    this.element.ariaLabel = this.#frame.title = `Player ${player}`;
    find('.remove', this.element).ariaLabel = `Remove player ${player}`;
    setText(find('.number', this.element), String(player));

    new ResizeObserver(([{ contentRect: box }]) => {
      const scale = Math.min(1, box.width / LEAST_WIDTH_PX, box.height / LEAST_HEIGHT_PX);
      this.#frame.style.setProperty('--scale', String(scale));
    }).observe(find('.screen', this.element));

    // From a script that `dev` adds to every page; see `crates/server/src/http/feel.rs`.
    this.#frame.addEventListener('tickroom-page', () => {
      const view = this.#view!;
      separateStorage(view, player);
      this.link.attach(view);
      onPage(view);
    });
  }

  /** Loads the game. Its seat in any room that it was in is given up. */
  enter(address: URL): void {
    this.#view?.tickroom?.leave();
    // Setting `src` again would add an entry to the tab's history.
    if (this.#frame.src) this.#frame.contentWindow?.location.replace(address);
    else this.#frame.src = address.href;
  }

  remove(): void {
    this.#view?.tickroom?.leave();
    this.element.remove();
  }

  get hasKeyboard(): boolean {
    return document.activeElement === this.#frame && document.hasFocus();
  }

  takeKeyboard(): void {
    this.#frame.contentWindow?.focus();
  }

  /** Takes a sample, and shows how things stand. */
  update(): void {
    const { element, hasKeyboard } = this;
    const room = this.#view?.tickroom;
    this.#history.record(performance.now(), room, this.link);
    for (const graph of this.#graphs) graph.draw(this.#history.samples);
    setText(find('.who', element), whoIsIn(room));
    setText(find('.conditions', element), describe(this.link.conditions));
    element.classList.toggle('has-keyboard', hasKeyboard);
    const held = this.#view?.document.pointerLockElement ? 'Esc frees the mouse' : 'Keyboard';
    setText(find('.keyboard', element), hasKeyboard ? held : `Alt+${this.player}`);
  }

  /** Null once a link has led the pane to another site. */
  get #view(): View | null {
    return (this.#frame.contentDocument?.defaultView as View | undefined) ?? null;
  }
}

/** Reading the roster has the room draw, which should be left to the game's own frames. */
const names = new WeakMap<Room, string | undefined>();

function whoIsIn(room: Room | undefined): string {
  if (!room) return 'Not in a room';
  if (room.status !== 'playing') return room.reason?.code ?? room.status;
  if (!names.get(room)) names.set(room, room.roster.find(({ index }) => index === room.seat)?.name);
  return `${names.get(room) ?? ''} · seat ${room.seat}`;
}
