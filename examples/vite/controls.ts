// The arrow keys, or a finger or the mouse dragged like a stick.

import { vec, type Vec } from 'tickroom';
import type { Room } from 'tickroom/client';
import type { game } from './game';

/** How long a drag is full speed. */
const DRAG_PIXELS = 40;

export function startControls(room: Room<typeof game>, canvas: HTMLCanvasElement): void {
  const down = new Set<string>();
  const axis = (less: string, more: string) => Number(down.has(more)) - Number(down.has(less));
  let dragFrom: Vec | undefined;

  function onKey(event: KeyboardEvent): void {
    if (event.type === 'keydown') down.add(event.code);
    else down.delete(event.code);
    room.input({ x: axis('ArrowLeft', 'ArrowRight'), y: axis('ArrowUp', 'ArrowDown') });
  }

  function letGo(): void {
    down.clear();
    dragFrom = undefined;
    room.input({ x: 0, y: 0 });
  }

  addEventListener('keydown', onKey);
  addEventListener('keyup', onKey);
  addEventListener('blur', letGo);
  canvas.addEventListener('lostpointercapture', letGo);
  canvas.addEventListener('pointerdown', (event) => {
    canvas.setPointerCapture(event.pointerId);
    dragFrom = event;
  });
  canvas.addEventListener('pointermove', (event) => {
    if (dragFrom) room.input(vec.limit(vec.scale(vec.sub(event, dragFrom), 1 / DRAG_PIXELS), 1));
  });
}
