// What the rules and the view both know about cards. A card is a number from 0 to 51.

export const SUITS = ['spades', 'hearts', 'clubs', 'diamonds'] as const;
const RANKS = ['A', '2', '3', '4', '5', '6', '7', '8', '9', '10', 'J', 'Q', 'K'];

export type Suit = (typeof SUITS)[number];

export const PACK = Array.from({ length: SUITS.length * RANKS.length }, (_, card) => card);

export function suitOf(card: number): Suit {
  return SUITS[Math.floor(card / RANKS.length)];
}

export function rankOf(card: number): string {
  return RANKS[card % RANKS.length];
}

export function isEight(card: number): boolean {
  return rankOf(card) === '8';
}

/** Whether a card may go on the pile. */
export function fits(card: number, table: { top: number; suit: Suit }): boolean {
  return isEight(card) || suitOf(card) === table.suit || rankOf(card) === rankOf(table.top);
}

/** What a hand is worth to the winner: 50 for an eight, 10 for a court card, or else its pips. */
export function worth(hand: readonly number[]): number {
  const values = hand.map((card) => (isEight(card) ? 50 : Math.min(10, (card % RANKS.length) + 1)));
  return values.reduce((sum, value) => sum + value, 0);
}
