// The page: sends the arrow keys, and draws the room.

import { openRoom } from 'tickroom/client';
import type { game } from './game';

const PIXELS_PER_METRE = 30;

const room = await openRoom<typeof game>();
const canvas = document.querySelector('canvas')!;
const pen = canvas.getContext('2d')!;

const down = new Set<string>();
const axis = (less: string, more: string) => Number(down.has(more)) - Number(down.has(less));

function onKey(event: KeyboardEvent): void {
  if (event.type === 'keydown') down.add(event.code);
  else down.delete(event.code);
  room.input({ x: axis('ArrowLeft', 'ArrowRight'), y: axis('ArrowUp', 'ArrowDown') });
}

function draw(): void {
  // Setting the size also clears the canvas.
  canvas.width = innerWidth;
  canvas.height = innerHeight;
  pen.setTransform(PIXELS_PER_METRE, 0, 0, PIXELS_PER_METRE, innerWidth / 2, innerHeight / 2);
  for (const dot of room.all('dot')) {
    pen.fillStyle = dot === room.me ? 'gold' : 'skyblue';
    pen.beginPath();
    pen.arc(dot.pos.x, dot.pos.y, 0.5, 0, 2 * Math.PI);
    pen.fill();
  }
  requestAnimationFrame(draw);
}

addEventListener('keydown', onKey);
addEventListener('keyup', onKey);
draw();
