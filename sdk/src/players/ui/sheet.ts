// A modal sheet: it draws a view, runs one action at a time, and says how each went.

import type { RoomError } from '../../client/error';
import { hint, insulate, make, mount, present } from './dom';
import type { Child } from './dom';
import type { PlayerTexts } from './texts';

/** Fetches what it needs, and gives the sheet's content. */
type View = () => Promise<Child[]>;

/** It may give a text that says what it did. */
type Action = () => Promise<string | void> | string | void;

let shown: Sheet | undefined;

export class Sheet {
  readonly closed: Promise<void>;
  readonly title = make('h2', { id: 'title', tabIndex: -1, autofocus: true });

  readonly #texts: PlayerTexts;
  readonly #view: View;
  readonly #dialog = make('dialog', {});
  readonly #content = make('div', { className: 'content' });
  readonly #news = make('p', { className: 'news', role: 'status' });
  readonly #fault = make('p', { className: 'fault', role: 'alert' });
  #busy = false;

  constructor(texts: PlayerTexts, title: string, view: View) {
    shown?.close();
    this.#texts = texts;
    this.#view = view;
    this.title.textContent = title;
    this.#content.append(hint(texts.loading));
    const close = make('button', { className: 'close', ariaLabel: texts.close }, '×');
    close.addEventListener('click', () => this.close());

    const dialog = this.#dialog;
    dialog.setAttribute('aria-labelledby', 'title');
    dialog.setAttribute('closedby', 'any');
    dialog.append(make('header', {}, this.title, close), this.#news, this.#fault, this.#content);
    insulate(dialog);
    const host = mount('tickroom-sheet', dialog);
    this.closed = new Promise((resolve) => dialog.addEventListener('close', () => resolve()));
    void this.closed.then(() => host.remove());
    if (document.pointerLockElement) document.exitPointerLock();
    dialog.showModal();
  }

  static open(texts: PlayerTexts, title: string, view: View): Sheet {
    const sheet = (shown = new Sheet(texts, title, view));
    queueMicrotask(() => void sheet.run(() => {}));
    return sheet;
  }

  close(): void {
    this.#dialog.close();
  }

  button(text: string, action: Action, className = ''): HTMLElement {
    return make('button', { type: 'button', className, onclick: () => this.run(action) }, text);
  }

  /** After a failure the content stays as it is, with whatever the player has typed. */
  async run(action: Action): Promise<void> {
    if (this.#busy) return;
    this.#setBusy(true);
    this.#news.textContent = this.#fault.textContent = '';
    try {
      const news = await action();
      await this.#draw();
      this.#news.textContent = news ?? '';
    } catch (error) {
      const { code, message } = error as RoomError;
      this.#fault.textContent = this.#texts.messages[code] ?? message;
    }
    this.#setBusy(false);
  }

  async #draw(): Promise<void> {
    if (!this.#dialog.open) return;
    try {
      this.#replace(await this.#view());
    } catch (error) {
      this.#replace([this.button(this.#texts.tryAgain, () => {})]);
      throw error;
    }
  }

  /** The focus goes to the control that stands for the one that had it, or else to the title. */
  #replace(children: Child[]): void {
    const nameOf = (control: Element): string | null =>
      control.ariaLabel ?? (control.id || control.textContent);
    const focused = this.#content.querySelector(':focus');
    this.#content.replaceChildren(...present(children));
    if (!focused) return;
    const controls = [...this.#content.querySelectorAll<HTMLElement>('button, input')];
    (controls.find((control) => nameOf(control) === nameOf(focused)) ?? this.title).focus();
  }

  #setBusy(busy: boolean): void {
    this.#busy = busy;
    this.#content.ariaBusy = String(busy);
  }
}
