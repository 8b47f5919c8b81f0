// Sealed messages between two pages, each delivered once and in order, whichever paths carry them.
//
// A frame is its type, its number and a ciphertext. The number is also the nonce, so a frame is
// sealed once and is sent again as it was. Inside are how many frames its sender has had, a sort,
// and a piece of a message.

import { concat } from './secret';
import type { Bytes, End, Keys } from './secret';

export const SEALED = 1;
/** Every browser's data channels take this much. */
const PIECE_BYTES = 16_000;
/** The sort of a piece that is not its message's last. */
const MORE = 255;
const HEAD_BYTES = 5;
/** How far the sender may get ahead, which bounds what either end keeps. */
export const MOST_FRAMES = 4096;

export interface Ends {
  transmit(frame: Bytes): void;
  receive(sort: number, message: Bytes): void;
}

export class Channel {
  /** What the other end has yet to confirm. */
  unconfirmedBytes = 0;

  readonly #ends: Ends;
  readonly #sealing: Promise<CryptoKey>;
  readonly #opening: Promise<CryptoKey>;
  /** By number. */
  readonly #unconfirmed = new Map<number, Bytes>();
  readonly #early = new Map<number, Bytes>();
  #sent = 0;
  #received = 0;
  #pieces: Bytes[] = [];

  constructor(keys: Keys, mine: End, theirs: End, ends: Ends) {
    this.#ends = ends;
    [this.#sealing, this.#opening] = [keys.forSender(mine, theirs), keys.forSender(theirs, mine)];
  }

  get isOverrun(): boolean {
    return this.#unconfirmed.size >= MOST_FRAMES || this.#pieces.length >= MOST_FRAMES;
  }

  send(sort: number, message: Uint8Array): void {
    for (let at = 0; at === 0 || at < message.length; at += PIECE_BYTES) {
      const isLast = at + PIECE_BYTES >= message.length;
      const piece = message.subarray(at, at + PIECE_BYTES);
      void this.#seal(this.#sent++, concat(u32(this.#received), [isLast ? sort : MORE], piece));
    }
  }

  /** After a change of path, since the old one may have lost some. */
  resend(): void {
    for (const frame of this.#unconfirmed.values()) this.#ends.transmit(frame);
  }

  /** False, with nothing done, unless the other end of this very channel sealed it. */
  async open(frame: Bytes): Promise<boolean> {
    let plain: Bytes;
    try {
      const sealed = frame.subarray(HEAD_BYTES);
      plain = new Uint8Array(
        await crypto.subtle.decrypt(gcm(readU32(frame, 1)), await this.#opening, sealed),
      );
    } catch {
      return false;
    }
    const ahead = readU32(frame, 1) - this.#received;
    if (ahead >= 0 && ahead <= MOST_FRAMES) this.#early.set(this.#received + ahead, plain);
    for (let next; (next = this.#early.get(this.#received));) {
      this.#early.delete(this.#received++);
      this.#confirm(readU32(next, 0));
      this.#pieces.push(next.subarray(HEAD_BYTES));
      if (next[4] !== MORE) this.#ends.receive(next[4], concat(...this.#pieces.splice(0)));
    }
    return true;
  }

  async #seal(number: number, plain: Bytes): Promise<void> {
    const sealed = await crypto.subtle.encrypt(gcm(number), await this.#sealing, plain);
    const frame = concat([SEALED], u32(number), new Uint8Array(sealed));
    this.#unconfirmed.set(number, frame);
    this.unconfirmedBytes += frame.length;
    this.#ends.transmit(frame);
  }

  #confirm(count: number): void {
    for (const [number, frame] of this.#unconfirmed) {
      if (number >= count) break;
      this.#unconfirmed.delete(number);
      this.unconfirmedBytes -= frame.length;
    }
  }
}

function gcm(number: number): AesGcmParams {
  return { name: 'AES-GCM', iv: concat(new Uint8Array(8), u32(number)) };
}

function u32(number: number): number[] {
  return [number >>> 24, number >>> 16, number >>> 8, number];
}

function readU32(bytes: Bytes, at: number): number {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length).getUint32(at);
}
