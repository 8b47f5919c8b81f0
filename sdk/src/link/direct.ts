// A WebRTC data channel to one other page. What sets it up travels sealed, so nobody in between can
// see the addresses or take the other's place.

import type { Bytes } from './secret';
import type { Route } from './types';

export type Signal =
  { description: RTCSessionDescriptionInit } | { candidate: RTCIceCandidateInit };

export interface DirectListener {
  signal(signal: Signal): void;
  receive(frame: Bytes): void;
  opened(): void;
  failed(): void;
}

export class Direct {
  route: Route = 'direct';

  readonly #connection: RTCPeerConnection;
  readonly #channel: RTCDataChannel;
  readonly #listener: DirectListener;
  readonly #life = new AbortController();

  constructor(iceServers: RTCIceServer[], listener: DirectListener) {
    const [connection, { signal }] = [new RTCPeerConnection({ iceServers }), this.#life];
    // The frames have their own order, so a lost packet need not hold the others up here too.
    const channel = connection.createDataChannel('', { negotiated: true, id: 0, ordered: false });
    [this.#connection, this.#channel, this.#listener] = [connection, channel, listener];
    channel.binaryType = 'arraybuffer';
    channel.addEventListener('open', () => void this.#open(), { signal });
    channel.addEventListener('message', ({ data }) => listener.receive(new Uint8Array(data)), {
      signal,
    });
    channel.addEventListener('close', () => this.#fail(), { signal });
    connection.addEventListener(
      'connectionstatechange',
      () => connection.connectionState === 'failed' && this.#fail(),
      { signal },
    );
    connection.addEventListener(
      'icecandidate',
      ({ candidate }) => candidate && listener.signal({ candidate: candidate.toJSON() }),
      { signal },
    );
  }

  get isOpen(): boolean {
    return this.#channel.readyState === 'open';
  }

  /** Makes the offer, or the answer. */
  describe(): void {
    const connection = this.#connection;
    connection.setLocalDescription().then(
      () => this.#listener.signal({ description: connection.localDescription!.toJSON() }),
      () => this.#fail(),
    );
  }

  hear(signal: Signal): void {
    // Of many candidates, some may be of a sort that this browser cannot use.
    if ('candidate' in signal)
      return void this.#connection.addIceCandidate(signal.candidate).catch(() => {});
    this.#connection.setRemoteDescription(signal.description).then(
      () => signal.description.type === 'offer' && this.describe(),
      () => this.#fail(),
    );
  }

  send(frame: Bytes): void {
    try {
      this.#channel.send(frame);
    } catch {
      this.#fail();
    }
  }

  /** ICE may move to a better pair of addresses after it has connected. */
  async checkRoute(): Promise<void> {
    const stats = await this.#connection.getStats().catch(() => undefined);
    stats?.forEach((report) => {
      // Firefox marks the pair, and the others name it.
      const pair = report.selected ? report : stats.get(report.selectedCandidatePairId);
      if (!pair) return;
      const types = [pair.localCandidateId, pair.remoteCandidateId].map(
        (id) => stats.get(id)?.candidateType,
      );
      this.route = types.includes('relay') ? 'turn' : 'direct';
    });
  }

  close(): void {
    this.#life.abort();
    this.#connection.close();
  }

  async #open(): Promise<void> {
    await this.checkRoute();
    if (!this.#life.signal.aborted) this.#listener.opened();
  }

  #fail(): void {
    if (this.#life.signal.aborted) return;
    this.close();
    this.#listener.failed();
  }
}
