// Pointer and keyboard. Both name a square, and the step decides whether the knight may go there.

import { board, element, isPlaying, type KnightRoom } from './page';
import { SIDE, columnOf, rowOf, squareAt } from './squares';

/** Two rows of keys, which lie as the jumps do: up and down, from left to right. */
export const JUMPS = [
  { key: 'Q', across: -2, down: -1 },
  { key: 'W', across: -1, down: -2 },
  { key: 'E', across: 1, down: -2 },
  { key: 'R', across: 2, down: -1 },
  { key: 'A', across: -2, down: 1 },
  { key: 'S', across: -1, down: 2 },
  { key: 'D', across: 1, down: 2 },
  { key: 'F', across: 2, down: 1 },
];

export function landing(from: number, jump: (typeof JUMPS)[number]): number | undefined {
  return squareAt(columnOf(from) + jump.across, rowOf(from) + jump.down);
}

export function startControls(room: KnightRoom): void {
  function jumpTo(square: number | undefined): void {
    if (square !== undefined) room.input({ jump: square });
  }

  element('restart').addEventListener('click', () => room.restart());
  element('resign').addEventListener('click', () => room.command('resign').catch(console.warn));

  board.addEventListener('pointerdown', (event) => {
    if (event.button !== 0 || !isPlaying(room)) return;
    const { left, top, width } = board.getBoundingClientRect();
    const toSquares = (pixels: number) => Math.floor((pixels / width) * SIDE);
    jumpTo(squareAt(toSquares(event.clientX - left), toSquares(event.clientY - top)));
  });

  addEventListener('keydown', (event) => {
    const jump = JUMPS.find(({ key }) => event.code === `Key${key}`);
    const meantForPage = event.ctrlKey || event.metaKey || event.altKey;
    if (!jump || meantForPage || !room.me || !isPlaying(room)) return;
    event.preventDefault();
    if (!event.repeat) jumpTo(landing(room.me.square, jump));
  });
}
