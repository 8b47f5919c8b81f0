// Which pane has the keyboard. A click or Alt and a digit moves it, and the sliders only borrow it.

import type { Pane } from './pane';

export class Keyboard {
  readonly #panes: readonly Pane[];
  #holder: Pane | undefined;

  constructor(panes: readonly Pane[]) {
    this.#panes = panes;
    addEventListener('keydown', (event) => this.#switchBy(event, window));
    // A click that has no `detail` came from a key, and whoever pressed that keeps their place.
    addEventListener('click', (event) => event.detail > 0 && this.#current?.takeKeyboard());
  }

  giveTo(pane: Pane): void {
    this.#holder = pane;
    pane.takeKeyboard();
  }

  /** Listens in a page that `pane` has just loaded. */
  follow(pane: Pane, view: Window): void {
    // A game that cancels `pointerdown` would otherwise never get the focus.
    view.addEventListener('pointerdown', () => this.giveTo(pane), { capture: true });
    view.addEventListener('keydown', (event) => this.#switchBy(event, view), { capture: true });
    view.addEventListener('focus', () => (this.#holder = pane));
    const isFree = document.activeElement === document.body;
    if (pane === this.#current && (isFree || pane.hasKeyboard)) pane.takeKeyboard();
  }

  get #current(): Pane | undefined {
    return this.#panes.find((pane) => pane === this.#holder) ?? this.#panes[0];
  }

  #switchBy(event: KeyboardEvent, view: Window): void {
    const pane = this.#panes.find(({ player }) => event.code === `Digit${player}`);
    // Windows reports AltGr, with which many layouts type signs, as Ctrl and Alt.
    if (!pane || !event.altKey || event.ctrlKey) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (!pane.hasKeyboard) view.document.exitPointerLock();
    this.giveTo(pane);
  }
}
