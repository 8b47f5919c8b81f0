// The mobs' pictures. Each sort is drawn once at every angle, so a mob costs a frame one copy.

import { vec } from 'tickroom';
import type { ViewEntity } from 'tickroom/client';
import type { game } from './game';
import { disc, newSheet, TURN, type Pen } from './page';

export const LOOKS = {
  shambler: { size: 0.36, skin: '#6fae58', shade: '#35602f', eyes: '#fff6a8', strideMs: 260 },
  runner: { size: 0.28, skin: '#f0643f', shade: '#8c2a1e', eyes: '#ffffff', strideMs: 110 },
  brute: { size: 0.6, skin: '#a06be0', shade: '#53308a', eyes: '#ff5a7a', strideMs: 420 },
};

type Look = (typeof LOOKS)[keyof typeof LOOKS];

const ANGLES = 24;
const PIXELS = 56;
/** A picture's side, in a mob's radii. */
const SPAN = 3.4;

/** One column for each angle, and one row for each foot. */
function paintSheet({ skin, shade, eyes }: Look): HTMLCanvasElement {
  const pen = newSheet(ANGLES * PIXELS, 2 * PIXELS);
  for (let column = 0; column < ANGLES; column++) {
    for (const row of [0, 1]) {
      const unit = PIXELS / SPAN;
      pen.setTransform(unit, 0, 0, unit, (column + 0.5) * PIXELS, (row + 0.5) * PIXELS);
      disc(pen, { x: 0, y: 0.35 }, 1.1, '#00000055');
      pen.rotate((column / ANGLES) * TURN);
      for (const side of [-1, 1]) {
        disc(pen, { x: 0.8 + (row - 0.5) * side * 0.45, y: side * 0.75 }, 0.36, skin);
      }
      disc(pen, { x: 0, y: 0 }, 1, shade);
      disc(pen, { x: 0.15, y: 0 }, 0.76, skin);
      for (const side of [-1, 1]) {
        disc(pen, { x: 0.45, y: side * 0.33 }, 0.27, '#10141a');
        disc(pen, { x: 0.5, y: side * 0.33 }, 0.17, eyes);
      }
    }
  }
  return pen.canvas;
}

const SHEETS = new Map(Object.values(LOOKS).map((look) => [look, paintSheet(look)]));

export function drawMob(pen: Pen, mob: ViewEntity<typeof game, 'mob'>, nowMs: number): void {
  const look = LOOKS[mob.sort];
  const column = Math.round((vec.angle(mob.vel) / TURN + 1) * ANGLES) % ANGLES;
  const row = Math.floor(nowMs / look.strideMs + mob.id * 0.37) % 2;
  const side = look.size * SPAN;
  const [x, y] = [mob.pos.x - side / 2, mob.pos.y - side / 2];
  pen.drawImage(SHEETS.get(look)!, column * PIXELS, row * PIXELS, PIXELS, PIXELS, x, y, side, side);
}
