// The pieces, the marked squares and the effects. All that lasts is drawn from the room's state, so
// a replay can seek anywhere. The style sheet moves a piece from one square to the next.

import { JUMPS, landing } from './controls';
import { board, element, type KnightRoom } from './page';
import { SIDE, columnOf, rowOf } from './squares';

const FADE_SECONDS = 0.45;
const calm = matchMedia('(prefers-reduced-motion: reduce)');

export function startDrawing(room: KnightRoom): void {
  const marks = JUMPS.map(({ key }) => add('mark', 0, key));
  const pieces = new Map<object, HTMLElement>();

  function draw(): void {
    const pawns = room.all('pawn');
    const gone = new Set(pieces.keys());
    for (const pawn of pawns) {
      if (!gone.delete(pawn)) pieces.set(pawn, add('piece pawn', pawn.square));
      const piece = pieces.get(pawn)!;
      place(piece, pawn.square);
      piece.classList.toggle('escaping', rowOf(pawn.square) === SIDE - 1);
    }
    for (const pawn of gone) {
      pieces.get(pawn)!.remove();
      pieces.delete(pawn);
    }

    const { me, round } = room;
    if (me) place(element('knight'), me.square);
    for (const [index, mark] of marks.entries()) {
      const square = me && round.phase === 'live' ? landing(me.square, JUMPS[index]) : undefined;
      const hasPawn = pawns.some((pawn) => pawn.square === square);
      mark.hidden = square === undefined;
      mark.classList.toggle('prey', hasPawn);
      place(mark, square ?? 0);
    }
  }
  room.subscribe(draw);
  draw();

  /** Moves something that is only for show, and takes it away. */
  function flash(item: HTMLElement, seconds: number, frames: PropertyIndexedKeyframes): void {
    const duration = (1000 * seconds) / (room.replay?.speed ?? 1);
    const fade = { opacity: [1, 0] };
    const animation = item.animate(calm.matches ? fade : frames, { duration, easing: 'ease-in' });
    animation.addEventListener('finish', () => item.remove());
  }

  room.on('capture', ({ square, points }) => {
    flash(add('burst', square), FADE_SECONDS, { scale: [0.7, 1.8], opacity: [1, 0] });
    // They reach the score as the rules add them to it.
    const label = add('points', square, `+${points}`);
    const transform = ['scale(1.3)', `translate(${wayFrom(label, element('score'))})`];
    flash(label, room.tune.flightSeconds, { transform });
  });

  room.on('escape', ({ square }) => {
    flash(add('breach', square), FADE_SECONDS, { opacity: [1, 0] });
    flash(add('piece pawn', square), FADE_SECONDS, {
      transform: ['none', 'translateY(70%)'],
      opacity: [1, 0],
    });
  });
}

function add(className: string, square: number, textContent = ''): HTMLElement {
  const item = Object.assign(document.createElement('div'), { className, textContent });
  place(item, square);
  return board.appendChild(item);
}

function place(item: HTMLElement, square: number): void {
  item.style.translate = `${columnOf(square) * 100}% ${rowOf(square) * 100}%`;
}

/** From the middle of one to the middle of the other, in CSS. */
function wayFrom(start: Element, end: Element): string {
  const [from, to] = [start.getBoundingClientRect(), end.getBoundingClientRect()];
  const across = to.x - from.x + (to.width - from.width) / 2;
  const down = to.y - from.y + (to.height - from.height) / 2;
  return `${across}px, ${down}px`;
}
