// Draws a scene from above, on a canvas whose units are metres.

import { vec, type Vec } from 'tickroom';
import { element, sideColor } from './page';
import { CRATE_HALF, RADIUS, STILL, type Body, type Crate, type Scene } from './ring';
import { DASH } from './wrestler';

const TURN = 2 * Math.PI;
const SPAN = 2 * RADIUS.floor + 0.7;
const [INK, SKIN, SHADOW] = ['#2b1a14', '#f9cfa6', '#2b1a1433'];

const canvas = element<HTMLCanvasElement>('ring');
const pen = canvas.getContext('2d')!;

export function draw({ rope, wrestlers, ball, crate }: Scene): void {
  const pixels = Math.round(canvas.clientWidth * devicePixelRatio);
  if (canvas.width !== pixels) canvas.width = canvas.height = pixels;
  pen.reset();
  pen.setTransform(pixels / SPAN, 0, 0, pixels / SPAN, pixels / 2, pixels / 2);
  pen.lineJoin = 'round';

  drawFloor(rope);
  for (const { body } of wrestlers) drawTrail(body, RADIUS.wrestler, '#fff6e0');
  if (crate) drawCrate(crate);
  if (ball) {
    const color = sideColor(ball.seat ?? 0);
    drawTrail(ball, RADIUS.ball, color);
    disc(shadowOf(ball.pos), RADIUS.ball, SHADOW);
    disc(ball.pos, RADIUS.ball, '#fffdf6', INK);
    disc(ball.pos, RADIUS.ball / 2, color);
  }
  for (const wrestler of wrestlers) drawWrestler(wrestler);
}

function drawFloor(rope: number): void {
  disc(STILL, RADIUS.floor + 0.25, '#54301f');
  disc(STILL, RADIUS.floor, '#b9814d');
  disc(STILL, rope, '#ecc98b');
  for (let rake = 0.6; rake < rope; rake += 0.6) arc(STILL, rake, '#e2bb79', 0.05);
  pen.fillStyle = '#fffdf6';
  for (const x of [-1.5, 1.5]) pen.fillRect(x - 0.06, -0.6, 0.12, 1.2);

  const bale = (TURN * rope) / 24;
  arc(STILL, rope, '#7a5426', 0.32);
  pen.setLineDash([bale - 0.07, 0.07]);
  arc(STILL, rope, rope < RADIUS.rope ? '#ff9466' : '#fbeec1', 0.22);
  pen.setLineDash([]);
}

function drawCrate({ pos, angle }: Crate): void {
  const square = (half: number) => pen.roundRect(-half, -half, 2 * half, 2 * half, 0.06);
  at(shadowOf(pos), angle, () => shape(() => square(CRATE_HALF), SHADOW));
  at(pos, angle, () => {
    shape(() => square(CRATE_HALF), '#c9833f', INK);
    shape(() => square(CRATE_HALF - 0.2), '#96592a', INK);
    for (const lean of [TURN / 8, -TURN / 8]) {
      at(STILL, lean, () => shape(() => pen.rect(-0.7, -0.1, 1.4, 0.2), '#c9833f', INK));
    }
  });
}

function drawWrestler({ body, seat, isMe, away }: Scene['wrestlers'][number]): void {
  const { pos, vel, angle, fallen, sinceDash } = body;
  const size = RADIUS.wrestler;
  const waddle = Math.sin(performance.now() / 70) * Math.min(vec.length(vel) / 25, 0.15);
  const reach = sinceDash < DASH.seconds ? 0.75 : 0.45;
  pen.globalAlpha = away ? 0.4 : 1 - fallen / 3;
  // The player's own has a halo, which fills as their dash comes back.
  if (isMe && !fallen) arc(pos, size + 0.25, '#fffdf6', 0.09, sinceDash / DASH.cooldown);
  disc(shadowOf(pos), size, SHADOW);

  at(pos, angle + waddle + TURN * (1 - (1 - fallen) ** 3), () => {
    pen.scale(1 - fallen / 5, 1 - fallen / 5);
    for (const side of [-1, 1]) {
      disc({ x: -size - 0.02, y: side * 0.13 }, 0.13, sideColor(seat), INK);
      disc({ x: reach, y: side * 0.5 }, 0.18, SKIN, INK);
    }
    disc(STILL, size, sideColor(seat), INK);
    shape(() => pen.ellipse(0.1, 0, size - 0.18, size - 0.08, 0, 0, TURN), SKIN, INK);
    disc({ x: 0.22, y: 0 }, 0.3, SKIN, INK);
    disc({ x: 0.1, y: 0 }, 0.26, INK);
    disc({ x: -0.16, y: 0 }, 0.12, INK);
    disc({ x: -0.04, y: 0 }, 0.06, sideColor(seat));
    for (const y of [-0.11, 0.11]) disc({ x: 0.41, y }, 0.035, INK);
  });
  pen.globalAlpha = 1;
}

/** Whatever is faster than a run leaves puffs behind it. */
function drawTrail({ pos, vel }: Body, radius: number, color: string): void {
  pen.globalAlpha = Math.max(0, Math.min((vec.length(vel) - 4.5) / 8, 0.45));
  for (const puff of [1, 2, 3]) {
    disc(vec.addScaled(pos, vel, -0.045 * puff), radius * (1 - puff / 5), color);
  }
  pen.globalAlpha = 1;
}

function shadowOf(pos: Vec): Vec {
  return vec.add(pos, { x: 0.08, y: 0.14 });
}

function at({ x, y }: Vec, angle: number, paint: () => void): void {
  pen.save();
  pen.translate(x, y);
  pen.rotate(angle);
  paint();
  pen.restore();
}

function disc({ x, y }: Vec, radius: number, fill: string, outline?: string): void {
  shape(() => pen.arc(x, y, radius, 0, TURN), fill, outline);
}

function arc({ x, y }: Vec, radius: number, color: string, width: number, part = 1): void {
  shape(() => pen.arc(x, y, radius, 0, TURN * part), undefined, color, width);
}

function shape(trace: () => void, fill?: string, outline?: string, lineWidth = 0.05): void {
  pen.beginPath();
  trace();
  if (fill) Object.assign(pen, { fillStyle: fill }).fill();
  if (outline) Object.assign(pen, { strokeStyle: outline, lineWidth }).stroke();
}
