// Asking the owner before an action, and for what it needs.

import { make } from '../players/ui/dom';
import type { Child } from '../players/ui/dom';
import { bar } from './ui';

interface Question<T> {
  readonly title: string;
  readonly text?: Child;
  /** By name: a label, and the input's properties. */
  readonly fields?: Record<string, readonly [string, Partial<HTMLInputElement>?]>;
  readonly button: string;
  readonly isDangerous?: boolean;
  /** Fields that were left empty are left out. If it fails, the dialog stays and says why. */
  readonly run: (values: Record<string, string | number>) => Promise<T>;
}

/** Resolves with what `run` gave, or with false if the owner backs out. */
export function ask<T>({
  title,
  text,
  fields = {},
  button,
  isDangerous,
  run,
}: Question<T>): Promise<T | false> {
  const inputs = Object.entries(fields).map(([name, [, properties]]) =>
    make('input', { ...properties, name, autocomplete: 'off' }),
  );
  const labels = Object.values(fields).map(([label], at) => make('label', {}, label, inputs[at]));
  const fault = make('p', { className: 'fault', role: 'alert' });
  const confirm = make('button', { className: isDangerous ? 'danger' : 'main' }, button);
  const cancel = make('button', { type: 'button', onclick: () => dialog.close() }, 'Cancel');
  const form = make(
    'form',
    {},
    make('h2', {}, title),
    text && make('p', {}, text),
    ...labels,
    fault,
    bar(cancel, confirm),
  );
  const dialog = open(title, form);

  return new Promise((resolve) => {
    dialog.addEventListener('close', () => resolve(false));
    form.addEventListener('submit', async (event) => {
      event.preventDefault();
      const given = inputs.filter(({ value }) => value.trim() !== '');
      const values = given.map((input) => [
        input.name,
        input.type === 'number' ? input.valueAsNumber : input.value,
      ]);
      confirm.disabled = true;
      try {
        resolve(await run(Object.fromEntries(values)));
        dialog.close();
      } catch (error) {
        [fault.textContent, confirm.disabled] = [(error as Error).message, false];
      }
    });
  });
}

/** Shows something until the owner has had enough of it. */
export function tell(title: string, ...children: Child[]): void {
  const done = make('button', { className: 'main', onclick: () => dialog.close() }, 'Done');
  const dialog = open(title, make('div', {}, make('h2', {}, title), ...children, bar(done)));
}

function open(title: string, content: HTMLElement): HTMLDialogElement {
  const dialog = document.body.appendChild(make('dialog', { ariaLabel: title }, content));
  const left = new AbortController();
  addEventListener('hashchange', () => dialog.close(), { signal: left.signal });
  dialog.addEventListener('close', () => {
    left.abort();
    dialog.remove();
  });
  dialog.showModal();
  return dialog;
}
