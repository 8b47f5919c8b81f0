// The pointer in a solo run: following it, and drawing its ghost in a replay. Places are parts of an
// area, so that they fit a screen of any size.

import { make, mount } from '../players/ui/dom';
import { GHOST_STYLE } from './ui/style';

/** As `Touch` in `crates/room` numbers them. */
const [AWAY, OVER, DOWN] = [0, 1, 2];

type Area = Element | boolean | undefined;

function boundsOf(area: Area): DOMRect {
  return area instanceof Element
    ? area.getBoundingClientRect()
    : new DOMRect(0, 0, innerWidth, innerHeight);
}

export function recordPointer(
  area: Area,
  signal: AbortSignal,
  add: (x: number, y: number, touch: number) => void,
): void {
  const follow = (event: PointerEvent): void => {
    const { left, top, width, height } = boundsOf(area);
    if (!event.isPrimary || width === 0 || height === 0) return;
    const hasLeft = event.type === 'pointerout' && event.relatedTarget === null;
    const isLifted = event.buttons === 0 && event.pointerType === 'touch';
    const touch = hasLeft || isLifted ? AWAY : event.buttons === 0 ? OVER : DOWN;
    add((event.clientX - left) / width, (event.clientY - top) / height, touch);
  };
  for (const type of ['pointermove', 'pointerdown', 'pointerup', 'pointerout'] as const) {
    addEventListener(type, follow, { signal, capture: true, passive: true });
  }
}

/** Returns the function that moves it. */
export function showGhost(
  area: Area,
  signal: AbortSignal,
): (touch: number, x: number, y: number) => void {
  const ghost = make('div', {
    className: 'ghost away',
    popover: 'manual',
    ariaHidden: 'true',
  });
  const host = mount('tickroom-ghost', ghost, GHOST_STYLE);
  ghost.showPopover();
  signal.addEventListener('abort', () => host.remove());
  return (touch, x, y) => {
    if (ghost.classList.toggle('away', touch === AWAY)) return;
    const { left, top, width, height } = boundsOf(area);
    ghost.style.translate = `${left + x * width}px ${top + y * height}px`;
    ghost.classList.toggle('down', touch === DOWN);
  };
}
