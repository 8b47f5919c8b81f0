// The field on a canvas, drawn in metres, through a camera that follows the player.

import { vec } from 'tickroom';
import type { ViewEntity } from 'tickroom/client';
import { startEffects } from './effects';
import type { game } from './game';
import { paintGround } from './ground';
import { camera, disc, element, glow, ring, seatColor, toWindow, type HordeRoom } from './page';
import { drawMob } from './sprites';

const ORIGIN = { x: 0, y: 0 };

const canvas = element<HTMLCanvasElement>('field');
const pen = canvas.getContext('2d', { alpha: false })!;

export function startDrawing(room: HordeRoom): void {
  const { min, max } = room.map.bounds!;
  let ground = paintGround(room);
  let round = room.round.number;
  const drawEffects = startEffects(room, pen, () => ground);

  function frame(nowMs: number): void {
    if (round !== room.round.number) [round, ground] = [room.round.number, paintGround(room)];
    aimCamera(room);
    pen.drawImage(ground.canvas, min.x, min.y, max.x - min.x, max.y - min.y);
    drawFire(nowMs);
    for (const barricade of room.all('barricade')) drawBarricade(barricade);
    for (const mob of room.all('mob')) drawMob(pen, mob, nowMs);
    for (const fallen of room.all('fallen')) drawFallen(fallen, nowMs);
    drawEffects();
    for (const hero of room.all('hero')) drawHero(room, hero);
    drawNames(room);
    requestAnimationFrame(frame);
  }
  requestAnimationFrame(frame);
}

/** The map always fills the window, and the camera stops at its edges. */
function aimCamera({ map, me }: HordeRoom): void {
  const { min, max } = map.bounds!;
  const density = Math.min(devicePixelRatio, 2);
  const [width, height] = [Math.round(innerWidth * density), Math.round(innerHeight * density)];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });

  const filling = Math.max(innerWidth / (max.x - min.x), innerHeight / (max.y - min.y));
  camera.scale = Math.max(18, filling);
  const half = vec.scale({ x: innerWidth, y: innerHeight }, 0.5 / camera.scale);
  const focus = me?.pos ?? ORIGIN;
  camera.at = {
    x: Math.min(Math.max(focus.x, min.x + half.x), max.x - half.x),
    y: Math.min(Math.max(focus.y, min.y + half.y), max.y - half.y),
  };
  const [scale, origin] = [camera.scale * density, vec.scale(toWindow(ORIGIN), density)];
  pen.setTransform(scale, 0, 0, scale, origin.x, origin.y);
}

function drawFire(nowMs: number): void {
  const at = { x: 0, y: -0.15 };
  const flicker = Math.sin(nowMs / 90) * Math.sin(nowMs / 230);
  disc(pen, at, 0.85, '#1c1416');
  glow(pen, at, 2.6 + 0.3 * flicker, '#ff8a2a', '90');
  disc(pen, at, 0.52 + 0.06 * flicker, '#ff8a2a');
  disc(pen, at, 0.3 - 0.05 * flicker, '#ffe58a');
}

/** Its planks go missing as it is chewed. */
function drawBarricade({ pos, heading, health }: ViewEntity<typeof game, 'barricade'>): void {
  pen.save();
  pen.translate(pos.x, pos.y);
  pen.rotate(heading);
  pen.fillStyle = '#5a3a1e';
  pen.fillRect(-0.16, -1.7, 0.32, 3.4);
  for (let plank = 0; plank < 7; plank++) {
    if (((plank * 3) % 7) / 7 > health / 1000) continue;
    pen.fillStyle = plank % 2 ? '#c98f4e' : '#e0aa66';
    pen.fillRect(-0.3, -1.68 + plank * 0.49, 0.6, 0.42);
  }
  pen.restore();
}

function drawHero(room: HordeRoom, hero: ViewEntity<typeof game, 'hero'>): void {
  const { pos, heading, health, hurtAt, seat } = hero;
  const color = hurtAt > 0 && room.tick - hurtAt < 3 ? '#ff4455' : seatColor(seat);
  glow(pen, pos, hero === room.me ? 2.6 : 1.6, color, '58');
  ring(pen, pos, 0.8, '#00000080');
  ring(pen, pos, 0.8, health > 35 ? '#9dffb0' : '#ff4455', health / 100);
  pen.save();
  pen.translate(pos.x, pos.y);
  pen.rotate(heading);
  disc(pen, ORIGIN, 0.56, '#0b0f16');
  disc(pen, ORIGIN, 0.47, color);
  pen.fillStyle = '#0b0f16';
  pen.fillRect(0.1, -0.16, 0.95, 0.32);
  pen.fillStyle = '#dfe6f5';
  pen.fillRect(0.16, -0.09, 0.83, 0.18);
  pen.restore();
}

function drawFallen(fallen: ViewEntity<typeof game, 'fallen'>, nowMs: number): void {
  const { pos, seat, revived } = fallen;
  disc(pen, pos, 2, '#9dffb018');
  ring(pen, pos, 2, '#9dffb050');
  ring(pen, pos, 2, '#9dffb0', revived);
  disc(pen, pos, 0.55 + 0.06 * Math.sin(nowMs / 150), seatColor(seat));
  pen.fillStyle = '#c4182e';
  pen.fillRect(pos.x - 0.36, pos.y - 0.12, 0.72, 0.24);
  pen.fillRect(pos.x - 0.12, pos.y - 0.36, 0.24, 0.72);
}

/** Ends a frame. Names are drawn in CSS pixels, to be as easy to read on any screen. */
function drawNames(room: HordeRoom): void {
  const density = canvas.width / innerWidth;
  pen.setTransform(density, 0, 0, density, 0, 0);
  pen.font = '600 12px system-ui, sans-serif';
  pen.textAlign = 'center';
  pen.lineJoin = 'round';
  pen.lineWidth = 3;
  pen.strokeStyle = '#0b0f16';
  for (const { index, name, body } of room.roster) {
    const pos = room.get(body)?.pos;
    if (!pos) continue;
    const { x, y } = toWindow({ x: pos.x, y: pos.y - 1.15 });
    pen.fillStyle = seatColor(index);
    pen.strokeText(name, x, y);
    pen.fillText(name, x, y);
  }
}
