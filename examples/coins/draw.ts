// The arena on a canvas, drawn in metres.

import { vec, type Vec } from 'tickroom';
import type { ViewEntity } from 'tickroom/client';
import type { game } from './game';
import { element, seatColor, type CoinsRoom } from './page';

/** A ring that spreads and fades where something happened. */
interface Ripple {
  at: Vec;
  color: string;
  startMs: number;
}

const RIPPLE_MS = 400;
const TURN = 2 * Math.PI;

const canvas = element<HTMLCanvasElement>('arena');
const pen = canvas.getContext('2d')!;

export function startDrawing(room: CoinsRoom): void {
  let ripples: Ripple[] = [];

  function addRipple(at: Vec | null, color: string): void {
    if (at) ripples.push({ at, color, startMs: performance.now() });
  }
  // One's own dash plays at once, so the host's copy of it is passed over.
  room.on('dash', ({ at, confirms }) => confirms || addRipple(at, '#ffffff'));
  room.on('pickup', ({ at, by }) => addRipple(at, seatColor(room.get(by)?.seat ?? 0)));

  function frame(): void {
    const nowMs = performance.now();
    ripples = ripples.filter((ripple) => nowMs - ripple.startMs < RIPPLE_MS);
    drawMap(room);
    for (const coin of room.all('coin')) drawCoin(coin.pos, nowMs);
    for (const ripple of ripples) drawRipple(ripple, nowMs);
    for (const runner of room.all('runner')) drawRunner(runner);
    if (room.me) drawDashMeter(room, room.me);
    drawNames(room);
    requestAnimationFrame(frame);
  }
  frame();
}

function disc(at: Vec, radius: number, color: string, squeeze = 1): void {
  pen.fillStyle = color;
  pen.beginPath();
  pen.ellipse(at.x, at.y, radius * squeeze, radius, 0, 0, TURN);
  pen.fill();
}

function ring(at: Vec, radius: number, color: string, fraction = 1): void {
  pen.strokeStyle = color;
  pen.lineWidth = 0.09;
  pen.beginPath();
  pen.arc(at.x, at.y, radius, -TURN / 4, -TURN / 4 + TURN * fraction);
  pen.stroke();
}

/** Starts a frame: sizes the canvas, which also clears it, and fits the map to it. */
function drawMap({ map }: CoinsRoom): void {
  const { min, max } = map.bounds!;
  const size = vec.sub(max, min);
  canvas.width = canvas.height = Math.round(canvas.clientWidth * devicePixelRatio);
  const pixelsPerMetre = canvas.width / Math.max(size.x, size.y);
  pen.scale(pixelsPerMetre, pixelsPerMetre);
  pen.translate(-min.x, -min.y);

  pen.fillStyle = '#ffffff08';
  for (let x = 1; x < size.x; x++) pen.fillRect(min.x + x - 0.02, min.y, 0.04, size.y);
  for (let y = 1; y < size.y; y++) pen.fillRect(min.x, min.y + y - 0.02, size.x, 0.04);

  drawWalls(map, 0.2, '#121830');
  drawWalls(map, 0, '#3d4a7a');
}

function drawWalls(map: CoinsRoom['map'], drop: number, color: string): void {
  pen.fillStyle = color;
  for (const { at, size } of map.boxes) {
    pen.beginPath();
    pen.roundRect(at.x - size.x / 2, at.y - size.y / 2 + drop, size.x, size.y, 0.2);
    pen.fill();
  }
  for (const { at, radius } of map.circles) disc({ x: at.x, y: at.y + drop }, radius, color);
}

function drawCoin(at: Vec, nowMs: number): void {
  const spin = 0.45 + 0.55 * Math.abs(Math.cos(nowMs / 500 + at.x + at.y));
  disc(at, 0.34, '#e79b1e', spin);
  disc(at, 0.25, '#ffd65a', spin);
}

function drawRipple({ at, color, startMs }: Ripple, nowMs: number): void {
  const age = (nowMs - startMs) / RIPPLE_MS;
  pen.globalAlpha = 1 - age;
  ring(at, 0.3 + Math.sqrt(age), color);
  pen.globalAlpha = 1;
}

function drawRunner({ pos, vel, heading, seat }: ViewEntity<typeof game, 'runner'>): void {
  const color = seatColor(seat);
  for (const back of [1, 2, 3]) {
    disc(vec.addScaled(pos, vel, -0.04 * back), 0.5 - 0.08 * back, `${color}30`);
  }
  disc(pos, 0.5, color);
  for (const side of [-0.7, 0.7]) {
    const eye = vec.add(pos, vec.fromAngle(heading + side, 0.28));
    disc(eye, 0.15, '#ffffff');
    disc(vec.add(eye, vec.fromAngle(heading, 0.05)), 0.08, '#121830');
  }
}

/** A ring round the player's own runner, which closes as the dash comes back. */
function drawDashMeter(room: CoinsRoom, me: ViewEntity<typeof game, 'runner'>): void {
  const secondsLeft = Math.max(0, me.dashReady - room.tick) / room.tickRate;
  const charge = Math.max(0, 1 - secondsLeft / room.tune.dashCooldown);
  ring(me.pos, 0.7, charge < 1 ? '#ffffff70' : '#ffffff', charge);
  element('dash').style.setProperty('--charge', `${charge}turn`);
}

/** Ends a frame. Names are drawn in CSS pixels, to stay readable however small the arena is. */
function drawNames(room: CoinsRoom): void {
  const toCanvas = pen.getTransform();
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.font = '600 12px system-ui, sans-serif';
  pen.textAlign = 'center';
  pen.shadowColor = '#121830';
  pen.shadowBlur = 3;
  for (const { index, name, body } of room.roster) {
    const runner = room.get(body);
    if (!runner) continue;
    const { x, y } = toCanvas.transformPoint({ x: runner.pos.x, y: runner.pos.y - 0.95 });
    pen.fillStyle = index === room.seat ? '#ffffff' : '#aab4d8';
    pen.fillText(name, x / devicePixelRatio, Math.max(12, y / devicePixelRatio));
  }
}
