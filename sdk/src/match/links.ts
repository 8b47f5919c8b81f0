// The addresses that bring a friend to the same lobby or party.

import type { Party } from './types';

const OURS = ['lobby', 'party', 'room', 'watch'];

/** This page's address, without anything that leads to a room. */
export function bareLink(): URL {
  const link = new URL(location.href);
  for (const name of OURS) link.searchParams.delete(name);
  return link;
}

export function linkWith(key: 'lobby' | 'party', value: string): string {
  const link = bareLink();
  link.searchParams.set(key, value);
  return link.href;
}

/** The invite code in a private room's name. */
export function codeIn(room: string | null | undefined): string | null {
  return /^~lobby\.(\w+)\./.exec(room ?? '')?.[1] ?? null;
}

function queryOf(link: string): URLSearchParams {
  return new URLSearchParams(link.replace(/^[^?]*|#.*/g, ''));
}

/** The code in an invite link, or in a friend's invitation to a private room. */
export function codeInLink(link: string): string | null {
  const query = queryOf(link);
  return query.get('lobby') ?? codeIn(query.get('room'));
}

/** Makes a party of `size` players. It is in the queue once that many have given it to `matchmake`. */
export function createParty(size: number): Party {
  if (!Number.isInteger(size) || size < 1) throw new RangeError('`createParty` takes its size');
  const secret = Array.from(crypto.getRandomValues(new Uint32Array(3)), (part) =>
    part.toString(36),
  );
  const id = `${size}-${secret.join('')}`;
  return { id, size, link: linkWith('party', id) };
}

/** As the queue takes it. One that has no size gets zero, which the server refuses. */
export function partyFor(party: Party | string | null | undefined): [string, number] | null {
  const given = party === undefined ? new URLSearchParams(location.search).get('party') : party;
  const id = typeof given === 'string' ? (queryOf(given).get('party') ?? given) : given?.id;
  return id ? [id, Number(/^\d{1,3}(?=-)/.exec(id) ?? 0)] : null;
}
