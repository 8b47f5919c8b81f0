// Everyone else who has the link, each reached by a `Peer`.

import { fromHex } from '../client/wasm';
import { Peer } from './peer';
import { Rendezvous } from './rendezvous';
import type { Whereabouts } from './rendezvous';
import { Keys, concat } from './secret';
import type { Bytes } from './secret';

/** One who is on another build leaves at once, and the room must have time to notice. */
const STRANGER_MS = 60_000;

export interface MeshListener {
  /** A link that replaces an earlier one has lost what that one still carried. */
  link(name: string): void;
  unlink(name: string): void;
  receive(from: string, message: Bytes): void;
  /** The rendezvous has nobody else, or cannot be reached. */
  nobodyThere(): void;
  /** Everyone else is on another build. */
  otherBuild(): void;
}

export class Mesh {
  /** By name. */
  readonly peers = new Map<string, Peer>();
  readonly rendezvous: Rendezvous;

  readonly #own: { keys: Keys; me: string; hello: string };
  readonly #listener: MeshListener;
  /** Those of `peers` that are on another build. */
  readonly #strangers = new Set<string>();
  #strangerUntil = 0;

  constructor(secret: string, me: string, build: string, listener: MeshListener) {
    [this.#own, this.#listener] = [{ keys: new Keys(secret), me, hello: build }, listener];
    this.rendezvous = new Rendezvous({
      present: (names) => {
        if (!names?.length) listener.nobodyThere();
        if (!names) return;
        for (const peer of this.peers.values()) peer.isPresent = false;
        for (const name of names) this.#meet(name);
      },
      joined: (name) => this.#meet(name),
      left: (name) => {
        const peer = this.peers.get(name);
        if (peer) peer.isPresent = false;
      },
      receive: (from, frame) => this.peers.get(from)?.receive(frame),
    });
  }

  get hasMetStranger(): boolean {
    return performance.now() < this.#strangerUntil;
  }

  async attend(folder: URL, whereabouts: Whereabouts, signal: AbortSignal): Promise<void> {
    signal.addEventListener('abort', () => this.peers.forEach((peer) => peer.close()));
    const greeting = concat(await this.#own.keys.topic(), fromHex(this.#own.me));
    await this.rendezvous.attend(folder, whereabouts, greeting, signal);
  }

  /** Call it a few times a second. */
  tend(now: number): void {
    const lost = [...this.peers].filter(([, peer]) => peer.isLost);
    for (const [name, peer] of lost) {
      peer.close();
      this.peers.delete(name);
      this.#strangers.delete(name);
      this.#listener.unlink(name);
      if (peer.isPresent) this.#meet(name);
    }
    for (const peer of this.peers.values()) peer.tend(now);
  }

  #meet(name: string): void {
    if (!this.peers.has(name)) this.peers.set(name, this.#newPeer(name));
    this.peers.get(name)!.meet();
  }

  #newPeer(name: string): Peer {
    const peer: Peer = new Peer({ ...this.#own, them: name }, this.rendezvous, {
      greet: (isSameBuild) => {
        if (this.peers.get(name) !== peer) return;
        if (isSameBuild) return this.#listener.link(name);
        this.#strangers.add(name);
        this.#strangerUntil = performance.now() + STRANGER_MS;
        if (this.#strangers.size === this.peers.size) this.#listener.otherBuild();
      },
      receive: (message) => this.peers.get(name) === peer && this.#listener.receive(name, message),
    });
    return peer;
  }
}
