// The ground and the walls, painted once. What stains the ground is painted on to the same picture.

import { rng, vec, type Vec } from 'tickroom';
import { disc, glow, newSheet, type HordeRoom, type Pen } from './page';

const PIXELS_A_METRE = 36;

export function paintGround({ map }: HordeRoom): Pen {
  const { min, max } = map.bounds!;
  const size = vec.sub(max, min);
  const pen = newSheet(size.x * PIXELS_A_METRE, size.y * PIXELS_A_METRE);
  pen.scale(PIXELS_A_METRE, PIXELS_A_METRE);
  pen.translate(-min.x, -min.y);

  const random = rng(7);
  const anywhere = () => ({ x: min.x + random.next() * size.x, y: min.y + random.next() * size.y });
  pen.fillStyle = '#131b20';
  pen.fillRect(min.x, min.y, size.x, size.y);
  for (let patch = 0; patch < 90; patch++) glow(pen, anywhere(), 4, '#24392f', '48');
  for (let pebble = 0; pebble < 900; pebble++) {
    disc(pen, anywhere(), 0.03 + random.next() * 0.06, '#ffffff10');
  }
  // The fort's flagstones.
  for (let x = -11; x < 11; x++) {
    for (let y = -7; y < 7; y++) {
      pen.fillStyle = `hsl(225 12% ${15 + random.next() * 4}%)`;
      pen.fillRect(x + 0.03, y + 0.03, 0.94, 0.94);
    }
  }
  glow(pen, { x: 0, y: 0 }, 13, '#ff9a3c', '48');
  for (const lair of map.spots.lairs) {
    glow(pen, lair, 4.5, '#b03cff', '50');
    glow(pen, lair, 2, '#05020a', 'ff');
  }

  paintWalls(pen, map, 0.45, '#00000060');
  paintWalls(pen, map, 0.1, '#2e3547');
  paintWalls(pen, map, -0.15, '#5d6782');
  // Everything that is painted later goes round the walls.
  pen.beginPath();
  pen.rect(min.x, min.y, size.x, size.y);
  traceWalls(pen, map, -0.1);
  pen.clip('evenodd');
  return pen;
}

function traceWalls(pen: Pen, map: HordeRoom['map'], drop: number): void {
  for (const { at, size } of map.boxes) {
    pen.rect(at.x - size.x / 2, at.y - size.y / 2 + drop, size.x, size.y);
  }
  for (const { at, radius } of map.circles) {
    pen.roundRect(at.x - radius, at.y - radius + drop, 2 * radius, 2 * radius, radius);
  }
}

function paintWalls(pen: Pen, map: HordeRoom['map'], drop: number, color: string): void {
  pen.fillStyle = color;
  pen.beginPath();
  traceWalls(pen, map, drop);
  pen.fill();
}

export function stain(ground: Pen, at: Vec, color: string): void {
  for (let drop = 0; drop < 3; drop++) {
    const spot = vec.add(at, vec.fromAngle(Math.random() * 7, Math.random() * 0.5));
    disc(ground, spot, 0.06 + Math.random() * 0.22, color);
  }
}
