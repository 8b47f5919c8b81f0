// The invite button, and its sheet with the link and the QR code.

import { hint, insulate, make, mount } from '../players/ui/dom';
import { STYLE } from '../players/ui/style';
import type { LinkEngine } from './node';
import type { Link, LinkTexts } from './types';

export const ENGLISH: LinkTexts = {
  invite: 'Invite',
  hint: 'Anyone with this link can join.',
  copy: 'Copy link',
  copied: 'Copied',
  close: 'Close',
  offline: 'Nobody can join: this device is offline, or the meeting point cannot be reached.',
  insecure: 'This page is not a secure context, so nobody can join. Serve it over HTTPS.',
  otherBuild:
    'Someone with this link is on another version of the game. Everyone should reload their page.',
};

/** The light border that a scanner needs, in modules. */
const QUIET_ZONE = 4;
const REFRESH_MS = 500;

const OWN_STYLE = `${STYLE}
  .invite {
    position: fixed; inset: max(8px, env(safe-area-inset-top)) max(8px, env(safe-area-inset-right)) auto auto;
    z-index: 2147483647; border: 1px solid #ffffff2e; color: #f4f5f8; font: 600 15px system-ui, sans-serif;
  }
  .troubled::after {
    content: ''; position: absolute; inset: -3px -3px auto auto; width: 12px; height: 12px;
    border-radius: 50%; background: #ffc857;
  }
  canvas { justify-self: center; width: min(240px, 45dvh); border-radius: 11px; image-rendering: pixelated; }
  .warning:empty { display: none; }
`;

export function showButton(link: Link, texts: LinkTexts, signal: AbortSignal): void {
  const button = make(
    'button',
    { className: 'invite', onclick: () => link.showInvite() },
    texts.invite,
  );
  // With the focus, it would take the game's space bar.
  button.addEventListener('mousedown', (event) => event.preventDefault());
  insulate(button);
  const host = mount('tickroom-invite', button, OWN_STYLE);
  signal.addEventListener('abort', () => host.remove());
  keepFresh(() => button.classList.toggle('troubled', link.trouble !== null), signal);
}

export function showSheet(link: Link, texts: LinkTexts, engine: LinkEngine): void {
  const [life, warning] = [
    new AbortController(),
    make('p', { className: 'warning', role: 'status' }),
  ];
  const field = make('input', {
    value: link.url,
    readOnly: true,
    ariaLabel: texts.invite,
    onfocus: () => field.select(),
  });
  const copy = make('button', { className: 'main', autofocus: true }, texts.copy);
  copy.addEventListener('click', async () => {
    try {
      await navigator.clipboard.writeText(link.url);
      copy.textContent = texts.copied;
    } catch {
      // A page that is not secure has no clipboard, and a frame may be denied it.
      field.focus();
    }
  });
  const close = make(
    'button',
    { className: 'close', ariaLabel: texts.close, onclick: () => dialog.close() },
    '×',
  );
  const promise = hint(texts.hint);
  const dialog = make(
    'dialog',
    { ariaLabel: texts.invite },
    make('header', {}, make('h2', {}, texts.invite), close),
    make(
      'div',
      { className: 'content' },
      warning,
      promise,
      qrCode(link.url, engine),
      make('div', { className: 'field' }, field, copy),
    ),
  );
  insulate(dialog);
  const host = mount('tickroom-invite', dialog, OWN_STYLE);
  dialog.addEventListener('close', () => life.abort());
  life.signal.addEventListener('abort', () => host.remove());
  keepFresh(() => {
    const text = link.trouble ? texts[link.trouble] : '';
    promise.hidden = text !== '';
    if (warning.textContent !== text) warning.textContent = text;
  }, life.signal);
  if (document.pointerLockElement) document.exitPointerLock();
  dialog.showModal();
}

function keepFresh(refresh: () => void, signal: AbortSignal): void {
  const timer = setInterval(refresh, REFRESH_MS);
  signal.addEventListener('abort', () => clearInterval(timer));
  refresh();
}

function qrCode(text: string, engine: LinkEngine): HTMLCanvasElement | false {
  engine.giveBytes(new TextEncoder().encode(text));
  const [size, next] = [engine.exports.qr_code(), engine.takeNumbers()];
  const side = size + 2 * QUIET_ZONE;
  const canvas = make('canvas', { width: side, height: side, ariaHidden: 'true' });
  const pen = canvas.getContext('2d')!;
  pen.fillStyle = '#fff';
  pen.fillRect(0, 0, side, side);
  pen.fillStyle = '#000';
  for (let at = 0; at < size * size; at++) {
    if (next()) pen.fillRect(QUIET_ZONE + (at % size), QUIET_ZONE + Math.floor(at / size), 1, 1);
  }
  return size > 0 && canvas;
}
