// The field, the hill, the climbers with their scores, and the line that tells of the round.

import type { Vec } from 'tickroom';
import type { Room } from 'tickroom/client';
import type { game } from './game';

type HillRoom = Room<typeof game>;

/** The map's side, and a margin for names. */
const SIDE_METRES = 22;
const COLORS = ['#5cc8ff', '#ff7b9c', '#c39bff', '#ff9f5a', '#52e3d6', '#f58bea'];

export function startDrawing(room: HillRoom, canvas: HTMLCanvasElement): void {
  const pen = canvas.getContext('2d')!;
  const status = document.getElementById('status')!;

  function frame(): void {
    const pixels = Math.round(canvas.clientWidth * devicePixelRatio);
    // Setting the size also clears the canvas.
    canvas.width = canvas.height = pixels;
    pen.setTransform(pixels / SIDE_METRES, 0, 0, pixels / SIDE_METRES, pixels / 2, pixels / 2);
    drawField(room, pen);
    status.textContent = describeRound(room);
    requestAnimationFrame(frame);
  }
  frame();
}

function drawField(room: HillRoom, pen: CanvasRenderingContext2D): void {
  function disc(at: Vec, radius: number, color: string): void {
    pen.fillStyle = color;
    pen.beginPath();
    pen.arc(at.x, at.y, radius, 0, 2 * Math.PI);
    pen.fill();
  }

  for (const share of [1, 0.7, 0.4]) {
    disc(room.shared.hill, share * room.tune.hillRadius, '#ffd76a44');
  }
  pen.font = '600 0.6px system-ui, sans-serif';
  pen.textAlign = 'center';
  for (const { index, name, score, body } of room.roster) {
    const climber = room.get(body);
    if (!climber) continue;
    if (climber === room.me) disc(climber.pos, 0.62, 'white');
    disc(climber.pos, 0.5, COLORS[index]);
    pen.fillText(`${name} ${score}`, climber.pos.x, climber.pos.y - 0.85);
  }
}

function describeRound({ round, seat }: HillRoom): string {
  const seconds = Math.ceil(round.secondsLeft ?? 0);
  const winners = round.results.filter((result) => result.place === 1);
  if (winners.length === 0) return `${seconds} s left`;
  const winner = winners[0].seat === seat ? 'You win!' : `${winners[0].name} wins.`;
  return `${winners.length === 1 ? winner : 'A tie!'} Next round in ${seconds}`;
}
