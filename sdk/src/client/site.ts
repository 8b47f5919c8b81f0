// Which game this page belongs to and who signs its player in, for rooms and players alike.

import { folderOf } from './build';
import { RoomError } from './error';
import { renewToken, tokenFor } from './identity';
import type { OpenRoom } from './room';
import type { Auth, Settings } from './types';

/** The players' code is a file of its own, as is the replays', so all that they share with rooms is here. */
export class Site {
  readonly folder: URL;
  /** Where the game's code is: the same, but for the page of an old build that shows a replay. */
  readonly files: URL;
  readonly RoomError = RoomError;
  readonly tokenFor = tokenFor;
  readonly renewToken = renewToken;
  /** False for an export's own folder. */
  hasServer = true;
  auth: Auth | undefined;
  signIn: Settings['signIn'];
  texts: Settings['texts'];
  /** The room that was opened last. The window's `tickroom-room` event follows each change. */
  room:
    Pick<OpenRoom, 'id' | 'seat' | 'status' | 'reason' | 'replay' | 'leave' | 'rejoin'> | undefined;
  /** Called when a room has found that the device's token is dead. */
  onSignedOut: (() => void) | undefined;

  constructor(files: URL) {
    this.files = files;
    this.folder = new URL(files.href.replace(/_tickroom\/editions\/\w+\/$/, ''));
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
  const files = folderOf(new URL(url ?? site?.files ?? location.href, location.href));
  if (files.href !== site?.files.href) {
    // One game's JWT is not for another's server.
    const early = hasUrl ? undefined : site;
    site = Object.assign(new Site(files), {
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

/** Sets up `openRoom`, `player`, `saves`, `friends` and `boards`. Call it before any of them. */
export function configure(settings: Settings): void {
  siteFor(settings);
}

/** Goes from the link to a replay or a room to the game itself. */
export function goToGame(): void {
  const page = Object.assign(new URL(location.href), { hash: '' });
  for (const key of ['replay', 'follow', 'room']) page.searchParams.delete(key);
  location.assign(page);
}
