// The link's secret, which stays in the address's fragment, and what is derived from it.

import { RoomError } from '../client/error';
import { isRevisit, keyFor, recall, remember } from '../client/tab';
import { fromHex } from '../client/wasm';

export type Bytes = Uint8Array<ArrayBuffer>;

const KEY = 'link';
const SECRET_BYTES = 16;

export function randomBytes(length: number): Bytes {
  return crypto.getRandomValues(new Uint8Array(length));
}

export function toHex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

export function concat(...parts: ArrayLike<number>[]): Bytes {
  const whole = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  let at = 0;
  for (const part of parts) whole.set(part, (at += part.length) - part.length);
  return whole;
}

export function secretInAddress(): string | null {
  return new URLSearchParams(location.hash.slice(1)).get(KEY);
}

/** Puts a new one in the address if that has none. A reload keeps it, whatever the view did there. */
export function takeSecret(folder: URL): { secret: string; isFresh: boolean } {
  const key = keyFor(folder, KEY);
  const given = secretInAddress() ?? (isRevisit() ? recall(key) : undefined);
  // `?room=` invites to a server's room, and here would leave its guest alone with no word.
  const isBroken =
    given === undefined
      ? new URLSearchParams(location.search).has('room')
      : !new RegExp(`^[0-9a-f]{${2 * SECRET_BYTES}}$`, 'i').test(given);
  if (isBroken)
    throw new RoomError('bad-link', 'This link is cut short or changed. Ask for it again.');
  const secret = given ?? toHex(randomBytes(SECRET_BYTES));
  const others = location.hash.length > 1 ? `${location.hash}&` : '#';
  if (secretInAddress() === null)
    history.replaceState(history.state, '', `${others}${KEY}=${secret}`);
  remember(key, secret);
  return { secret, isFresh: given === undefined };
}

export function invitationWith(secret: string): string {
  const address = Object.assign(new URL(location.href), { hash: `${KEY}=${secret}` });
  address.searchParams.delete('watch');
  return address.href;
}

/** One end of one connection. */
export interface End {
  /** The page's, in hex. */
  readonly name: string;
  readonly nonce: Bytes;
}

export class Keys {
  readonly #root: Promise<CryptoKey>;

  constructor(secret: string) {
    this.#root = crypto.subtle.importKey('raw', fromHex(secret), 'HKDF', false, [
      'deriveBits',
      'deriveKey',
    ]);
  }

  /** All that the rendezvous learns. */
  async topic(): Promise<Bytes> {
    return new Uint8Array(await crypto.subtle.deriveBits(hkdf('topic'), await this.#root, 128));
  }

  /** For what `from` sends `to`. No other pair, direction or connection has it. */
  async forSender(from: End, to: End): Promise<CryptoKey> {
    const purpose = `key ${from.name} ${to.name} ${toHex(from.nonce)} ${toHex(to.nonce)}`;
    const cipher = { name: 'AES-GCM', length: 256 };
    return crypto.subtle.deriveKey(hkdf(purpose), await this.#root, cipher, false, [
      'encrypt',
      'decrypt',
    ]);
  }
}

function hkdf(purpose: string): HkdfParams {
  const info = new TextEncoder().encode(`tickroom link ${purpose}`);
  return { name: 'HKDF', hash: 'SHA-256', salt: new Uint8Array(), info };
}
