// What a view knows of a link room.

/** How messages reach another browser: by WebRTC, by WebRTC through a TURN server, or relayed. */
export type Route = 'direct' | 'turn' | 'rendezvous';

/** Why nobody can join just now. */
export type LinkTrouble = 'offline' | 'insecure' | 'otherBuild';

export interface Link {
  /** The invitation. Whoever has it can join. */
  readonly url: string;
  /** Whether this tab runs the room. */
  readonly isHost: boolean;
  /** To the host. `null` for the host itself, and while there is none. */
  readonly route: Route | null;
  readonly trouble: LinkTrouble | null;
  /** Shows the link and its QR code. */
  showInvite(): void;
}

export interface LinkTexts extends Readonly<Record<LinkTrouble, string>> {
  /** The button, and the title of its sheet. */
  readonly invite: string;
  readonly hint: string;
  readonly copy: string;
  readonly copied: string;
  readonly close: string;
}

export interface LinkOptions {
  /** Pass `false` to offer `room.link.showInvite()` yourself. */
  readonly button?: boolean;
  readonly texts?: Partial<LinkTexts>;
}
