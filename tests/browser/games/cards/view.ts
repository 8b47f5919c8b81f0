// Draws only when `subscribe` says so: there is no frame loop.

import { openRoom } from 'tickroom/client';
import type { game } from './game';

const query = new URLSearchParams(location.search);
const room = await openRoom<typeof game>({
  name: query.get('name') ?? undefined,
  options: query.has('back') ? { back: 'blue' } : {},
});

function show(id: string, ...content: (string | Node)[]): void {
  document.getElementById(id)!.replaceChildren(...content);
}

function label(card: { rank: number; suit: string }): string {
  return `${card.rank} of ${card.suit}`;
}

function button(text: string, index: number): HTMLElement {
  const element = document.createElement('button');
  element.textContent = text;
  element.addEventListener('click', () => {
    room.command('play', { index }).catch((error: Error) => show('refusal', error.message));
  });
  return element;
}

function draw(): void {
  const hand = room.roster.find((seat) => seat.index === room.seat)?.hand ?? [];
  show('hand', ...hand.map(label).map(button));
  show('pile', room.shared.pile.map(label).join(', '));
  const [first] = room.round.results;
  if (first) show('winner', `${first.name} (${first.team}) came first with ${first.score}`);
}

room.subscribe(draw);
draw();
