// What is over in a moment: tracers, blasts and flying bits.

import { vec, type Vec } from 'tickroom';
import { stain } from './ground';
import { disc, element, glow, ring, TURN, type HordeRoom, type Pen } from './page';
import { LOOKS } from './sprites';

interface Flash {
  startMs: number;
  lastsMs: number;
  /** `age` goes from 0 to 1. */
  draw(age: number): void;
}

/** Returns the function that draws them. */
export function startEffects(room: HordeRoom, pen: Pen, ground: () => Pen): () => void {
  let flashes: Flash[] = [];

  function add(lastsMs: number, draw: Flash['draw']): void {
    // A hidden tab draws no frames, so nothing would clear them away.
    if (!document.hidden) flashes.push({ startMs: performance.now(), lastsMs, draw });
  }

  function burst(at: Vec, color: string, count: number, reach: number): void {
    const ways = Array.from({ length: count }, () =>
      vec.fromAngle(Math.random() * TURN, reach * (0.4 + Math.random())),
    );
    add(380, (age) => {
      for (const way of ways) disc(pen, vec.addScaled(at, way, Math.sqrt(age)), 0.11, color);
    });
  }

  // One's own shots and blasts play at once, so the host's copies of them are passed over.
  room.on('shot', ({ at, to, confirms }) => {
    if (confirms || !at) return;
    const muzzle = vec.towards(at, to, 0.9);
    add(130, (age) => {
      const tail = vec.lerp(muzzle, to, age * 0.7);
      pen.strokeStyle = '#ffe9a8';
      pen.lineWidth = 0.1;
      pen.beginPath();
      pen.moveTo(tail.x, tail.y);
      pen.lineTo(to.x, to.y);
      pen.stroke();
      glow(pen, muzzle, 0.9, '#ffd65a', 'c0');
    });
  });
  room.on('blast', ({ at, confirms }) => {
    if (confirms || !at) return;
    add(450, (age) => {
      const radius = room.tune.blastRadius * Math.min(1, 0.3 + 2 * age);
      glow(pen, at, radius * 1.3, '#8fe3ff', 'e0');
      ring(pen, at, radius, '#ffffff');
    });
  });
  room.on('slain', ({ at, sort }) => {
    const { skin, shade, size } = LOOKS[sort];
    burst(at!, skin, 4, size * 2.5);
    if (element<HTMLInputElement>('gore').checked) stain(ground(), at!, `${shade}38`);
  });
  room.on('broken', ({ at }) => burst(at!, '#c98f4e', 16, 1.8));
  room.on('revived', ({ at }) => add(600, (age) => ring(pen, at!, 0.5 + 3 * age, '#9dffb0')));

  return () => {
    const nowMs = performance.now();
    flashes = flashes.filter(({ startMs, lastsMs }) => nowMs - startMs < lastsMs);
    for (const { startMs, lastsMs, draw } of flashes) {
      const age = (nowMs - startMs) / lastsMs;
      pen.globalAlpha = 1 - age * age;
      draw(age);
    }
    pen.globalAlpha = 1;
  };
}
