// Which game this page belongs to and who signs its player in, for rooms and players alike.

import { folderOf } from './build';
import { RoomError } from './error';
import { renewToken, tokenFor } from './identity';
import type { OpenRoom } from './room';
import type { Auth, Settings } from './types';

/** The players' code is served as a file of its own, so all that it shares with rooms is here. */
export class Site {
  readonly folder: URL;
  readonly RoomError = RoomError;
  readonly tokenFor = tokenFor;
  readonly renewToken = renewToken;
  auth: Auth | undefined;
  signIn: Settings['signIn'];
  texts: Settings['texts'];
  /** The room that was opened last. */
  room: Pick<OpenRoom, 'id' | 'status' | 'reason' | 'leave' | 'rejoin'> | undefined;
  /** Called when a room has found that the device's token is dead. */
  onSignedOut: (() => void) | undefined;

  constructor(folder: URL) {
    this.folder = folder;
  }

  /** The address of the room's WebSocket, or of the queue's. */
  addressOf(socket: 'socket' | 'queue'): URL {
    const address = new URL(`_tickroom/${socket}`, this.folder);
    address.protocol = address.protocol.replace('http', 'ws');
    return address;
  }

  async jwt(): Promise<string | null> {
    try {
      const jwt = await this.auth?.();
      // An `auth` that forgot to return its token must not make a guest of the player.
      if (!this.auth || jwt === null || /^[!-~]+\.[!-~]+$/.test(jwt!)) return jwt ?? null;
      throw new TypeError('`auth` must give a JWT or null');
    } catch (cause) {
      throw new RoomError('auth-failed', `Could not sign in. ${cause}`, { cause });
    }
  }
}

let site: Site | undefined;
let hasUrl = false;

export function siteFor({ url, auth, signIn, texts }: Settings = {}): Site {
  const folder = folderOf(new URL(url ?? site?.folder ?? location.href, location.href));
  if (folder.href !== site?.folder.href) {
    // One game's JWT is not for another's server.
    const early = hasUrl ? undefined : site;
    site = Object.assign(new Site(folder), {
      auth: early?.auth,
      signIn: early?.signIn,
      texts: site?.texts,
    });
  }
  hasUrl ||= url !== undefined;
  site.auth = auth ?? site.auth;
  site.signIn = signIn ?? site.signIn;
  site.texts = texts ?? site.texts;
  return site;
}

/** Sets up `openRoom`, `player`, `saves` and `friends`. Call it before any of them. */
export function configure(settings: Settings): void {
  siteFor(settings);
}
