// What the overlay says in each situation.

import type { RoomError } from './error';

/** The overlay's words. Each is shown as text, never as HTML. */
export interface OverlayTexts {
  readonly connecting: string;
  readonly reconnecting: string;
  /** While the page reloads for a new build. */
  readonly updating: string;
  readonly unsaved: string;
  /** The title and the button for `replaced`. */
  readonly replaced: string;
  readonly playHere: string;
  /** The title and the button for `room-over`. */
  readonly roomOver: string;
  readonly rematch: string;
  /** Under `roomOver`, when an update ended the match and the rematch starts by itself. */
  readonly rematchSoon: string;
  /** The title and the button for an update that the page did not reload for. */
  readonly outdated: string;
  readonly reload: string;
  /** The title and the button for `account-required` and `guests-full`. */
  readonly accountNeeded: string;
  readonly signIn: string;
  /** The title and the button for `signed-out`. */
  readonly signedOut: string;
  readonly playAsGuest: string;
  /** The titles for any other failure to join and any other close, and their button. */
  readonly notJoined: string;
  readonly closed: string;
  readonly tryAgain: string;
  /** The button for a link that leads nowhere. */
  readonly toGame: string;
  /** The name of the button that puts a notice away. */
  readonly dismiss: string;
  /** By error code: what to say in place of the error's own message. */
  readonly messages: { readonly [code: string]: string };
}

export const ENGLISH: OverlayTexts = {
  connecting: 'Connecting…',
  reconnecting: 'Reconnecting…',
  updating: 'Updating the game…',
  unsaved: 'Result not saved',
  replaced: 'Playing elsewhere',
  playHere: 'Play here',
  roomOver: 'Match over',
  rematch: 'Rematch',
  rematchSoon: 'The game has been updated. A new match is about to start.',
  outdated: 'Update needed',
  reload: 'Reload',
  accountNeeded: 'Account needed',
  signIn: 'Sign in or sign up',
  signedOut: 'Signed out',
  playAsGuest: 'Play as a guest',
  notJoined: 'Could not join',
  closed: 'Disconnected',
  tryAgain: 'Try again',
  toGame: 'Go to the game',
  dismiss: 'Dismiss',
  messages: {},
};

export type Situation =
  | { readonly is: 'fine' | 'connecting' | 'updating' | 'unsaved' | 'rematching' }
  | { readonly is: 'reconnecting' | 'notJoined' | 'closed'; readonly reason: RoomError };

export interface Notice {
  /** `busy` and `warning` are banners, which pass by themselves. A `card` waits for the player. */
  readonly form: 'busy' | 'warning' | 'card';
  readonly title: string;
  readonly message?: string;
  readonly button?: string;
}

export function asksForReload({ code }: RoomError): boolean {
  return code === 'build-changed' || code === 'wrong-version';
}

export function asksForAccount({ code }: RoomError): boolean {
  return code === 'account-required' || code === 'guests-full';
}

export function isDeadLink({ code }: RoomError): boolean {
  return code === 'no-replay' || code === 'bad-link';
}

export function noticeFor(situation: Situation, texts: OverlayTexts): Notice | undefined {
  const explain = ({ code, message }: RoomError): string => texts.messages[code] ?? message;
  const card = (title: string, message: string, button: string): Notice => ({
    form: 'card',
    title,
    message,
    button,
  });

  switch (situation.is) {
    case 'fine':
      return undefined;
    case 'connecting':
    case 'updating':
      return { form: 'busy', title: texts[situation.is] };
    case 'reconnecting':
      return { form: 'busy', title: texts.reconnecting, message: explain(situation.reason) };
    case 'unsaved':
      return { form: 'warning', title: texts.unsaved };
    case 'rematching':
      return card(texts.roomOver, texts.rematchSoon, texts.rematch);
    case 'notJoined':
    case 'closed': {
      const { reason } = situation;
      if (reason.code === 'replaced') return card(texts.replaced, explain(reason), texts.playHere);
      if (reason.code === 'room-over') return card(texts.roomOver, explain(reason), texts.rematch);
      if (reason.code === 'signed-out')
        return card(texts.signedOut, explain(reason), texts.playAsGuest);
      if (isDeadLink(reason)) return card(texts.notJoined, explain(reason), texts.toGame);
      if (asksForAccount(reason)) return card(texts.accountNeeded, explain(reason), texts.signIn);
      if (asksForReload(reason)) return card(texts.outdated, explain(reason), texts.reload);
      return card(texts[situation.is], explain(reason), texts.tryAgain);
    }
  }
}
