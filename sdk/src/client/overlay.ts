// Shows one notice over the page.
//
// It never takes the focus or listens for keys, and only a card takes the pointer. A player who is
// holding Space as a card appears must not press its button.

import type { Notice } from './notices';
import { STYLE } from './overlay-style';

/** Trouble that passes sooner than this gets no banner. */
const BLIP_MS = 500;

interface Parts {
  readonly host: HTMLElement;
  readonly layer: HTMLElement;
  /** A screen reader reads out what is added to this, provided that it was there beforehand. */
  readonly banners: HTMLElement;
}

export class Overlay {
  readonly #dismissLabel: string;
  readonly #onAction: () => void;
  #parts: Parts | undefined;
  #shown: HTMLElement | undefined;
  /** The notice that is shown, is about to be or was dismissed, as JSON. */
  #wanted: string | undefined;
  #due: Notice | undefined;
  #timer: number | undefined;

  constructor(dismissLabel: string, onAction: () => void) {
    this.#dismissLabel = dismissLabel;
    this.#onAction = onAction;
  }

  /** Cheap to call again with the same notice. */
  show(notice: Notice | undefined): void {
    const wanted = JSON.stringify(notice);
    if (wanted === this.#wanted) return;
    this.#wanted = wanted;
    this.#due = notice;
    if (notice === undefined) return this.#remove();

    this.#parts ??= mount();
    if (notice.form === 'card' || this.#shown) this.#draw();
    else this.#timer ??= setTimeout(() => this.#draw(), BLIP_MS);
  }

  #draw(): void {
    const { form, title, message, button } = this.#due!;
    const { layer, banners } = this.#parts!;
    this.#clear();
    const box = (this.#shown = element('div', form));
    box.append(element('p', 'title', title));
    if (message) box.append(element('p', 'message', message));

    if (button === undefined) {
      banners.append(box);
    } else {
      const action = element('button', 'action', button);
      action.addEventListener('click', this.#onAction);
      const dismiss = element('button', 'dismiss', '×');
      dismiss.ariaLabel = this.#dismissLabel;
      dismiss.addEventListener('click', () => this.#remove());
      box.role = 'alert';
      box.append(action, dismiss);
      layer.append(box);
      // A game that has captured the mouse would keep it from the button. Phones have no such call.
      if (document.pointerLockElement) document.exitPointerLock();
    }
  }

  #clear(): void {
    clearTimeout(this.#timer);
    this.#shown?.remove();
    this.#timer = this.#shown = undefined;
  }

  #remove(): void {
    this.#clear();
    this.#parts?.host.remove();
    this.#parts = undefined;
  }
}

function mount(): Parts {
  const banners = element('div', 'banners');
  banners.role = 'status';
  const layer = element('div', 'layer');
  layer.popover = 'manual';
  layer.append(banners);

  // Unlike a `style` element, this passes a page's Content-Security-Policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLE);
  const host = document.createElement('tickroom-overlay');
  const root = host.attachShadow({ mode: 'open' });
  root.adoptedStyleSheets = [sheet];
  root.append(layer);
  // Outside the body, which a view may replace, and in the top layer, above any `z-index`.
  document.documentElement.append(host);
  layer.showPopover();
  return { host, layer, banners };
}

function element(tag: string, className: string, textContent = ''): HTMLElement {
  return Object.assign(document.createElement(tag), { className, textContent });
}
