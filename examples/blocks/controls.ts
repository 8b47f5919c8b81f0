// Keys, gestures and the button bar. Every action is a pulse, so none is lost between ticks.

import { ACT, type Action } from './actions';
import { element, everyFrame, type BlocksRoom } from './page';
import { WIDTH } from './pile';

const KEYS: Record<string, Action | undefined> = {
  ArrowLeft: 'left',
  ArrowRight: 'right',
  ArrowDown: 'down',
  ArrowUp: 'turn',
  KeyX: 'turn',
  KeyZ: 'turnBack',
  // The same letter on a Hungarian or German keyboard.
  KeyY: 'turnBack',
  Space: 'drop',
  KeyC: 'hold',
  ShiftLeft: 'hold',
};
/** A flick is at least two cells long, and over within this time. */
const FLICK_MS = 250;

export function startControls(room: BlocksRoom): void {
  const dialog = element<HTMLDialogElement>('settings');
  /** What is held down, newest first: of left and right, the later wins. */
  let down: Action[] = [];
  let wantsPause = false;
  const isPlaying = () => room.me?.state === 'playing' && !room.me.paused && !dialog.open;

  function sendHeld(): void {
    if (!room.me?.mayPause || room.me.state !== 'playing') wantsPause = false;
    const side = down.find((action) => action === 'left' || action === 'right');
    room.input({
      shift: side ? (side === 'left' ? -1 : 1) : 0,
      soft: down.includes('down'),
      present: !wantsPause && !dialog.open,
    });
  }
  function tap(action: Action): void {
    if (isPlaying()) room.input({ act: ACT[action] });
  }
  function press(action: Action): void {
    down.unshift(action);
    sendHeld();
    tap(action);
  }
  function release(action: Action | undefined): void {
    down = down.filter((other) => other !== action);
    sendHeld();
  }
  everyFrame(sendHeld);

  addEventListener('keydown', (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || dialog.open) return;
    if ((event.code === 'KeyP' || event.code === 'Escape') && !event.repeat) {
      wantsPause = !wantsPause;
    }
    const action = KEYS[event.code];
    if (!action || !isPlaying()) return;
    event.preventDefault();
    if (!event.repeat) press(action);
  });
  addEventListener('keyup', (event) => release(KEYS[event.code]));
  addEventListener('blur', () => {
    down = [];
    wantsPause = true;
  });
  element('pause').addEventListener('click', () => (wantsPause = !wantsPause));
  element('resume').addEventListener('click', () => (wantsPause = false));

  for (const button of element('bar').querySelectorAll('button')) {
    const action = button.dataset.label as Action;
    button.addEventListener('pointerdown', () => press(action));
    button.addEventListener('pointerleave', () => release(action));
    button.addEventListener('pointerup', () => release(action));
  }
  watchGestures(tap);
}

function watchGestures(tap: (action: Action) => void): void {
  const stage = element('stage');
  let start: PointerEvent | undefined;
  let columns = 0;
  let rows = 0;

  /** How far the finger has come, in cells. */
  function travel(event: PointerEvent, from: PointerEvent) {
    const cell = element('well').clientWidth / WIDTH || Infinity;
    const x = (event.clientX - from.clientX) / cell;
    const y = (event.clientY - from.clientY) / cell;
    const isQuick = event.timeStamp - from.timeStamp < FLICK_MS;
    return { x, y, isQuick, isUpright: Math.abs(y) > 2 * Math.abs(x) };
  }

  stage.addEventListener('pointerdown', (event) => {
    if (event.pointerType === 'mouse' || !event.isPrimary) return;
    start = event;
    columns = rows = 0;
  });
  stage.addEventListener('pointermove', (event) => {
    if (event.pointerId !== start?.pointerId) return;
    const { x, y, isQuick, isUpright } = travel(event, start);
    // A flick that strays a little must not move the piece.
    if (isQuick && isUpright) return;
    for (; x - columns >= 0.8; columns++) tap('right');
    for (; columns - x >= 0.8; columns--) tap('left');
    for (; y - rows >= 1.5; rows++) tap('down');
  });
  stage.addEventListener('pointerup', (event) => {
    if (event.pointerId !== start?.pointerId) return;
    const { x, y, isQuick, isUpright } = travel(event, start);
    start = undefined;
    if (isQuick && isUpright && Math.abs(y) >= 2) tap(y > 0 ? 'drop' : 'hold');
    else if (columns === 0 && rows === 0 && Math.hypot(x, y) < 0.5) tap('turn');
  });
}
