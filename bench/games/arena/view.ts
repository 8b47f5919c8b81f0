// Just enough of a page to join the benchmark's players with the arrow keys, or to `?watch` them.
import type { Vec } from 'tickroom';
import { openRoom } from 'tickroom/client';
import { SIDE } from './arena';
import type { game } from './game';

const canvas = document.querySelector('canvas')!;
const pen = canvas.getContext('2d')!;
pen.scale(canvas.width / SIDE, canvas.height / SIDE);
pen.font = '1px sans-serif';

const room = await openRoom<typeof game>();

const keys = new Set<string>();
addEventListener('keydown', (event) => keys.add(event.code));
addEventListener('keyup', (event) => keys.delete(event.code));
addEventListener('blur', () => keys.clear());

function axis(negative: string, positive: string): number {
  return Number(keys.has(positive)) - Number(keys.has(negative));
}

function drawDisc(at: Vec, radius: number, colour: string): void {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(at.x, at.y, radius, 0, 2 * Math.PI);
  pen.fill();
}

function frame(): void {
  room.input({ x: axis('ArrowLeft', 'ArrowRight'), y: axis('ArrowUp', 'ArrowDown') });
  pen.clearRect(0, 0, SIDE, SIDE);
  for (const coin of room.all('coin')) drawDisc(coin.pos, 0.3, 'gold');
  for (const runner of room.all('runner')) {
    drawDisc(runner.pos, 0.5, runner.seat === room.seat ? 'white' : 'skyblue');
    pen.fillText(String(runner.score), runner.pos.x + 0.7, runner.pos.y);
  }
  requestAnimationFrame(frame);
}
frame();
