// The buttons that kick, mute and ban a player, wherever one is shown.

import type { Child } from '../../players/ui/dom';
import { call } from '../api';
import { ask } from '../dialog';
import type { GamePage } from '../page';
import type { Player } from '../types';
import { action, tag } from '../ui';

const REASON = ['Reason, which they are told', { maxLength: 200 }] as const;

export function marks({ hasAccount, muted, banned }: Player): Child[] {
  return [
    tag(hasAccount ? 'account' : 'guest'),
    muted && tag('muted', 'bad'),
    banned && tag('banned', 'bad'),
  ];
}

export function lift(
  page: GamePage,
  player: string,
  what: 'kick' | 'ban' | 'mute',
  text: string,
): HTMLElement {
  return action(page, text, () =>
    call('DELETE', `${page.api}/players/${player}/${what}`).then(() => `The ${what} is lifted.`),
  );
}

export function sanctions(page: GamePage, { player, name, room, muted, banned }: Player): Child[] {
  const impose = (what: string, done: string, body?: object): Promise<string> =>
    call('POST', `${page.api}/players/${player}/${what}`, body).then(() => `${name} is ${done}.`);
  const kick = (): Promise<string | false> =>
    ask({
      title: `Kick ${name}?`,
      text: 'They lose their seat, and cannot come back to this room for a time.',
      fields: {
        minutes: ['Minutes', { type: 'number', min: '1', value: '60', required: true }],
        reason: REASON,
      },
      button: 'Kick',
      isDangerous: true,
      run: (values) => impose('kick', 'kicked', { ...values, room }),
    });
  const ban = (): Promise<string | false> =>
    ask({
      title: `Ban ${name}?`,
      text: "They lose their seat, and are kept out of the game's rooms, queue and boards.",
      fields: {
        minutes: ['Minutes, or empty for good', { type: 'number', min: '1' }],
        reason: REASON,
      },
      button: 'Ban',
      isDangerous: true,
      run: (values) => impose('ban', 'banned', values),
    });
  const kicker = room !== null && action(page, 'Kick', kick);
  // The button is kept for as long as it looks the same, and it is for one room.
  if (kicker) kicker.title = `From ${room}`;
  return [
    kicker,
    muted
      ? lift(page, player, 'mute', 'Unmute')
      : action(page, 'Mute', () => impose('mute', 'muted')),
    banned ? lift(page, player, 'ban', 'Unban') : action(page, 'Ban', ban, 'risky'),
  ];
}
