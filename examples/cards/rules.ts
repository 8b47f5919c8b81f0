// What is true. Runs only on the host. Every card is always in the deck, the pile or one hand.

import type { Seat, World } from 'tickroom';
import { fits, isEight, PACK, rankOf, suitOf, worth, type Suit } from './cards';
import { game } from './game';

type Player = Seat<typeof game>;
type Table = World<typeof game>;

/** Cards leave the deck at random, so it has no order to keep. An empty one takes the pile back. */
function takeCard(world: Table): number | undefined {
  const { deck, buried } = world.shared;
  if (deck.length === 0 && buried.length > 0) {
    deck.push(...buried.splice(0));
    world.emit('reshuffled', null);
  }
  return deck.splice(Math.floor(world.random() * deck.length), 1).at(0);
}

function draw(seat: Player, world: Table): void {
  const card = takeCard(world);
  if (card === undefined) return;
  seat.hand.push(card);
  world.emit('drew', null, { card }, { to: seat });
}

function deal(seat: Player, world: Table): void {
  for (let dealt = 0; dealt < world.tune.handSize; dealt++) draw(seat, world);
}

function startTurn(seat: Player, world: Table): void {
  world.shared.turn = { seat: seat.index, startedAt: world.tick, hasDrawn: false };
}

function passTurn(world: Table): void {
  const next = world.seats.find((seat) => seat.index > world.shared.turn.seat);
  startTurn(next ?? world.seats[0], world);
}

function play(seat: Player, card: number, wish: Suit, world: Table): void {
  const { shared } = world;
  seat.hand.splice(seat.hand.indexOf(card), 1);
  shared.buried.push(shared.top);
  shared.top = card;
  shared.suit = isEight(card) ? wish : suitOf(card);
  world.emit('played', null, { seat: seat.index });
  if (seat.hand.length > 0) passTurn(world);
  else goOut(seat, world);
}

/** The winner scores all that the others hold, and they rank by how little that is. */
function goOut(winner: Player, world: Table): void {
  const worths = world.seats.map((seat) => worth(seat.hand));
  for (const points of worths) winner.points += points;
  const places = [...new Set(worths)].sort((a, b) => a - b);
  world.shared.inPlay = false;
  world.finish({
    seats: places.map((points) => world.seats.filter((seat) => worth(seat.hand) === points)),
  });
}

/** The house saves its eights for last, and then asks for a suit that it holds. */
function playForSeat(seat: Player, world: Table): void {
  const canPlay = (card: number) => fits(card, world.shared);
  if (!seat.hand.some(canPlay) && !world.shared.turn.hasDrawn) draw(seat, world);
  const plain = seat.hand.filter((card) => !isEight(card));
  const card = plain.find(canPlay) ?? seat.hand.find(isEight);
  if (card === undefined) passTurn(world);
  else play(seat, card, suitOf(plain.at(0) ?? card), world);
}

function hasTurn(seat: Player, { shared }: Table): boolean {
  return shared.inPlay && shared.turn.seat === seat.index;
}

export default game.rules({
  join(seat, world) {
    if (!world.shared.inPlay) return;
    deal(seat, world);
    if (hasTurn(seat, world)) startTurn(seat, world);
  },

  leave(seat, world) {
    world.shared.deck.push(...seat.hand.splice(0));
  },

  roundStart(world) {
    const { shared, seats } = world;
    shared.top = world.pick(PACK.filter((card) => !isEight(card)));
    shared.suit = suitOf(shared.top);
    shared.deck = PACK.filter((card) => card !== shared.top);
    shared.buried = [];
    shared.inPlay = true;
    for (const seat of seats) {
      seat.hand = [];
      deal(seat, world);
    }
    startTurn(seats[(world.round.number - 1) % seats.length], world);
  },

  // The house moves for bots, for those who are away, and for anyone whose time has run out.
  tick(world) {
    const { shared, seats, tune } = world;
    const mover = seats.find((seat) => hasTurn(seat, world));
    if (mover) {
      const isHere = mover.driver === 'person' && !mover.away;
      const allowed = world.ticks(isHere ? tune.turnSeconds : tune.houseSeconds);
      if (world.tick >= shared.turn.startedAt + allowed) playForSeat(mover, world);
    } else if (shared.inPlay && seats.length > 0) {
      passTurn(world);
    }

    // A secret list hides its length too, so the counts have public fields of their own.
    shared.deckSize = shared.deck.length;
    for (const seat of seats) seat.handSize = seat.hand.length;
  },

  commands: {
    play(seat, { card, suit }, world) {
      const { shared } = world;
      if (!hasTurn(seat, world)) return world.refuse('It is not your turn.');
      if (!seat.hand.includes(card)) return world.refuse('You do not hold that card.');
      if (!fits(card, shared)) {
        const rank = isEight(shared.top) ? '' : `, another ${rankOf(shared.top)}`;
        return world.refuse(`Play ${shared.suit}${rank} or an eight.`);
      }
      play(seat, card, suit, world);
    },

    draw(seat, _args, world) {
      if (!hasTurn(seat, world)) return world.refuse('It is not your turn.');
      if (world.shared.turn.hasDrawn) return world.refuse('You have drawn. Play or pass.');
      draw(seat, world);
      world.shared.turn.hasDrawn = true;
      if (!seat.hand.some((card) => fits(card, world.shared))) passTurn(world);
    },

    pass(seat, _args, world) {
      if (!hasTurn(seat, world)) return world.refuse('It is not your turn.');
      if (!world.shared.turn.hasDrawn) return world.refuse('Draw a card before you pass.');
      passTurn(world);
    },
  },
});
