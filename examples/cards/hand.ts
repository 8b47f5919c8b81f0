// The player's own cards and moves. Every move goes to the host, which says why if it refuses.

import { fits, isEight, SUITS } from './cards';
import { element, flyIn, make, makeCard, notify, type CardsRoom } from './page';

const hand = element('hand');
const picker = element<HTMLDialogElement>('picker');

/** A card keeps its button while it is held, and with it the focus. */
const buttons = new Map<number, HTMLElement>();

export function startHand(room: CardsRoom): void {
  element('deck').addEventListener('click', () => attempt(room.command('draw')));
  element('pass').addEventListener('click', () => attempt(room.command('pass')));
  addEventListener('keydown', onKey);
  room.on('drew', ({ card }) => {
    update(room);
    const button = buttons.get(card);
    if (button) flyIn(button, element('deck'));
  });
  room.subscribe(() => update(room));
  update(room);
}

function attempt(move: Promise<void>): void {
  move.catch((error: Error) => notify(error.message));
}

function isMyTurn({ shared, seat }: CardsRoom): boolean {
  return shared.inPlay && shared.turn.seat === seat;
}

function update(room: CardsRoom): void {
  const held = room.roster.find((seat) => seat.index === room.seat)?.hand ?? [];
  for (const [card, button] of buttons) {
    if (held.includes(card)) continue;
    button.remove();
    buttons.delete(card);
  }

  const myTurn = isMyTurn(room);
  hand.style.setProperty('--count', `${held.length}`);
  for (const [index, card] of held.toSorted((a, b) => a - b).entries()) {
    const button = buttons.get(card) ?? addButton(room, card, index);
    button.style.setProperty('--offset', `${index - (held.length - 1) / 2}`);
    button.classList.toggle('playable', myTurn && fits(card, room.shared));
  }

  document.body.classList.toggle('my-turn', myTurn);
  element('pass').hidden = !myTurn || !room.shared.turn.hasDrawn;
  if (!myTurn) picker.close();
}

function addButton(room: CardsRoom, card: number, index: number): HTMLElement {
  const button = makeCard(card, 'button');
  button.addEventListener('click', () => {
    if (isEight(card) && isMyTurn(room)) askForSuit(room, card);
    else attempt(room.command('play', { card }));
  });
  buttons.set(card, button);
  return hand.insertBefore(button, hand.children.item(index));
}

function askForSuit(room: CardsRoom, card: number): void {
  const choices = SUITS.map((suit) => {
    const choice = make('button', `pip ${suit}`);
    choice.ariaLabel = suit;
    choice.addEventListener('click', () => attempt(room.command('play', { card, suit })));
    return choice;
  });
  element('suits').replaceChildren(...choices);
  picker.showModal();
}

function onKey(event: KeyboardEvent): void {
  if (event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey) return;
  if (event.key === 'ArrowLeft') moveFocus(-1);
  if (event.key === 'ArrowRight') moveFocus(1);
  if (event.key === 'd') element('deck').click();
  if (event.key === 'p') element('pass').click();
}

function moveFocus(by: number): void {
  const choices = [
    ...document.querySelectorAll<HTMLElement>(picker.open ? '#suits *' : '.playable'),
  ];
  const now = choices.findIndex((choice) => choice === document.activeElement);
  choices.at(now < 0 ? 0 : (now + by) % choices.length)?.focus();
}
