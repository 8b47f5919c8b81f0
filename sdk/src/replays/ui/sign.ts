// `<tickroom-sign>`: signs and submits each solo run when it has ended. A run is never lost to a player
// who walks away from it, and never saved under half a name.

import { insulate, make, shelter } from '../../players/ui/dom';
import { fill } from '../../players/ui/texts';
import type { Run } from '../types';
import type { Venue } from '../venue';
import { SIGN_STYLE } from './style';
import { textsOf } from './texts';

const UNTOUCHED_MS = 10_000;
/** A player who is still hitting the game's keys must not type over the name. */
const QUIET_MS = 500;

export function showSign(host: HTMLElement, signal: AbortSignal, venue: Venue): void {
  const texts = textsOf(venue.site);
  const input = make('input', {
    id: 'name',
    autocomplete: 'off',
    spellcheck: false,
    enterKeyHint: 'done',
  });
  const button = make('button', {}, texts.saveScore);
  const form = make(
    'form',
    { hidden: true },
    make('label', { htmlFor: 'name' }, texts.signAs),
    input,
    button,
  );
  const note = make('p', { role: 'status' });
  for (const [part, element] of Object.entries({ form, input, button, note }))
    element.part.add(part);
  insulate(form);
  shelter(host, SIGN_STYLE, form, note);

  /** The run whose name has been offered, and the one whose verdict has been announced. */
  let [offered, announced]: (Run | undefined)[] = [];
  let [timer, isComposing, isTouched, wantsFocus] = [0, false, false, false];
  let keyedAt = -Infinity;

  const isOpen = (run: Run | undefined): boolean =>
    Boolean(run?.ranked && run.ended && run.submission === 'none');

  function save(isAutomatic: boolean): void {
    const { soloist } = venue;
    if (!isOpen(soloist?.run)) return;
    // The run tells of a refusal.
    soloist!.submit({ name: input.value, orOwnName: isAutomatic }).catch(() => {});
  }

  function wait(): void {
    clearTimeout(timer);
    timer = setTimeout(() => (isComposing ? wait() : save(true)), UNTOUCHED_MS);
  }

  function draw(): void {
    const run = venue.soloist?.run;
    const wasHidden = form.hidden;
    // What is below must not move under the pointer when a save comes by itself.
    if (!wasHidden && !isOpen(run)) note.style.minHeight = `${form.offsetHeight}px`;
    form.hidden = !isOpen(run);
    if (!form.hidden || !run?.ended) note.style.minHeight = '';
    note.textContent = run?.ended ? describe(run) : '';
    input.ariaInvalid = String(Boolean(run?.error));
    if (form.hidden) clearTimeout(timer);
    if (run?.verdict && announced !== run) {
      announced = run;
      host.dispatchEvent(new CustomEvent('saved', { detail: run.verdict }));
    }
    if (form.hidden || !wasHidden) return;
    if (offered !== run) [offered, input.value, isTouched] = [run, run!.name, false];
    wantsFocus = true;
    offer();
    wait();
  }

  function offer(): void {
    if (!wantsFocus || !input.checkVisibility()) return;
    const quietIn = keyedAt + QUIET_MS - performance.now();
    if (quietIn > 0) return void setTimeout(offer, quietIn);
    wantsFocus = false;
    input.setSelectionRange(0, input.value.length);
    // In a frame the keys are the outer page's until the player comes here, and on a phone the
    // keyboard would cover the result.
    if (document.hasFocus() && !matchMedia('(pointer: coarse)').matches)
      input.focus({ preventScroll: true });
  }

  function describe({ submission, verdict, error }: Run): string {
    const why = error ? venue.explain(error) : '';
    if (submission === 'queued') return error ? fill(texts.queued, why) : texts.saving;
    if (submission === 'refused') return fill(texts.refused, why);
    if (!verdict) return why;
    if (verdict.rank === null) return texts.notCounted;
    return fill(verdict.improved ? texts.ranked : texts.bestStands, verdict.rank.toLocaleString());
  }

  form.addEventListener('submit', (event) => {
    event.preventDefault();
    save(false);
  });
  input.addEventListener('keydown', (event) => {
    // A key that is still held from the game must not type over the name.
    if (event.repeat && !isTouched) event.preventDefault();
    else isTouched = true;
  });
  for (const type of ['keydown', 'input', 'pointerdown']) {
    form.addEventListener(type, () => {
      wantsFocus = false;
      wait();
    });
  }
  input.addEventListener('input', () => (isTouched = true));
  input.addEventListener('compositionstart', () => (isComposing = true));
  input.addEventListener('compositionend', () => (isComposing = false));

  // A page may show the element only some time after the run has ended.
  const observer = new ResizeObserver(offer);
  observer.observe(form);
  addEventListener(
    'keydown',
    () => host.matches(':focus-within') || (keyedAt = performance.now()),
    { signal, capture: true },
  );
  venue.signs++;
  venue.on('run', draw, signal);
  venue.on('leaving', () => save(true), signal);
  addEventListener('pagehide', () => save(true), { signal });
  // A phone may close a hidden tab without a word.
  document.addEventListener('visibilitychange', () => document.hidden && !isTouched && save(true), {
    signal,
  });
  signal.addEventListener('abort', () => {
    venue.signs--;
    observer.disconnect();
    clearTimeout(timer);
    // An element that was only moved is still there to be signed.
    queueMicrotask(() => host.isConnected || save(true));
  });
  draw();
}
