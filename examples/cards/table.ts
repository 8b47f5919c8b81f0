// What everyone sees: the seats, the deck, the pile and the results.

import type { RosterEntry } from 'tickroom/client';
import type { game } from './game';
import { element, fill, flyIn, make, makeCard, notify, setText, type CardsRoom } from './page';

/** Clockwise from the player's own seat. */
const PLACES = ['south', 'west', 'north', 'east'];

export function startTable(room: CardsRoom): void {
  room.on('reshuffled', () => notify('The pile is shuffled into the deck.'));
  room.on('played', ({ seat }) => {
    showPile(room);
    flyIn(element('pile').lastElementChild!, placeOf(room, seat));
  });
  room.subscribe(() => update(room));
  update(room);
}

function placeOf(room: CardsRoom, seat: number): HTMLElement {
  return element(PLACES.at(seat - (room.seat ?? 0))!);
}

function update(room: CardsRoom): void {
  for (const index of PLACES.keys()) {
    const seat = room.roster.find((entry) => entry.index === index);
    placeOf(room, index).hidden = !seat;
    if (seat) showSeat(room, seat);
  }
  showPile(room);
  showResults(room);
  setText(element('round'), `Round ${room.round.number}`);
  setText(element('prompt'), prompt(room));
}

function prompt({ shared, roster, seat }: CardsRoom): string {
  const mover = roster.find((entry) => entry.index === shared.turn.seat);
  if (!shared.inPlay || !mover) return '';
  if (mover.index !== seat) return `${mover.name} is thinking…`;
  return shared.turn.hasDrawn ? 'Play or pass' : 'Your turn: play or draw';
}

function showSeat(room: CardsRoom, seat: RosterEntry<typeof game>): void {
  const { index, name, points, handSize, driver, away } = seat;
  const { turn, inPlay } = room.shared;
  const place = placeOf(room, index);
  const startedAt = inPlay && turn.seat === index ? turn.startedAt : null;
  const note = away ? ' · away' : driver === 'bot' ? ' · house' : '';
  place.classList.toggle('moving', startedAt !== null);
  place.style.setProperty('--hue', `${20 + 85 * index}`);

  fill(place, [name, note, points, handSize, startedAt, room.epoch], () => {
    const count = make('span', 'count', `${handSize}`);
    count.title = 'Cards in hand';
    const avatar = make('div', 'avatar', [...name][0] ?? '', count);
    // CSS runs the timer's ring down, starting from the time that has already gone.
    const secondsGone = (room.tick - turn.startedAt) / room.tickRate;
    avatar.style.setProperty('--timing', `${room.tune.turnSeconds}s ${-secondsGone}s`);
    const backs = Array.from({ length: Math.min(handSize, 8) }, () => make('span', 'card back'));
    return [
      avatar,
      make('div', 'label', make('b', '', name), make('small', '', `${points} pts${note}`)),
      make('div', 'backs', ...(index === room.seat ? [] : backs)),
    ];
  });
}

function showPile({ shared }: CardsRoom): void {
  const cards = [...shared.buried.slice(-3), shared.top];
  fill(element('pile'), cards, () =>
    cards.map((card) => {
      const face = makeCard(card);
      face.style.rotate = `${((card * 7) % 23) - 11}deg`;
      return face;
    }),
  );
  element('suit').className = `pip ${shared.suit}`;
  element('suit').ariaLabel = `Follow ${shared.suit}`;
  setText(element('deck-size'), `${shared.deckSize}`);
}

function showResults({ round, roster, seat: mySeat }: CardsRoom): void {
  const [winner] = round.results;
  element('results').hidden = round.phase !== 'over';
  if (round.phase !== 'over' || !winner) return;
  setText(element('winner'), winner.seat === mySeat ? 'You win!' : `${winner.name} wins`);
  setText(element('next'), `Next deal in ${Math.ceil(round.secondsLeft ?? 0)}`);

  const rows = round.results.map((result) => {
    const hand = roster.find((entry) => entry.index === result.seat)?.hand ?? [];
    return { ...result, hand };
  });
  fill(element('places'), rows, () =>
    rows.map(({ seat, place, name, hand, score }) =>
      make(
        'li',
        seat === mySeat ? 'mine' : '',
        make('span', '', `${place}`),
        make('b', '', name),
        make('span', 'revealed', ...hand.map((card) => makeCard(card))),
        make('span', '', `${score} pts`),
      ),
    ),
  );
}
