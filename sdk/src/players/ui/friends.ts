// The friends panel, and the question that a friend's link leads to.

import type { Site } from '../../client/site';
import type { Friend, Friends, Named } from '../types';
import { hint, make, row } from './dom';
import { Sheet } from './sheet';
import { fill, textsOf } from './texts';

export function showFriends(site: Site, friends: Friends): Promise<void> {
  const texts = textsOf(site);

  function rowOf({ id, name, playing }: Friend): HTMLElement {
    const invite = (): Promise<string> => friends.invite(id).then(() => fill(texts.invited, name));
    const hasRoom = site.room !== undefined && site.room.status !== 'closed';
    return row(
      name,
      playing ? make('span', { className: 'playing' }, texts.playing) : texts.notPlaying,
      hasRoom && sheet.button(texts.invite, invite, 'main'),
      sheet.button(texts.remove, () => friends.remove(id), 'quiet'),
    );
  }

  function linkSection(link: string): HTMLElement {
    const input = make('input', {
      id: 'link',
      value: link,
      readOnly: true,
      onfocus: () => input.select(),
    });
    const copy = (): Promise<string> =>
      navigator.clipboard.writeText(link).then(() => texts.copied);
    const renew = (): Promise<string> => friends.link({ renew: true }).then(() => texts.renewed);
    const label = make('label', { htmlFor: 'link' }, texts.link);
    return make(
      'section',
      {},
      // An insecure page has no clipboard.
      make(
        'div',
        { className: 'field' },
        label,
        input,
        isSecureContext && sheet.button(texts.copy, copy),
      ),
      hint(texts.linkHint),
      make('footer', {}, sheet.button(texts.renewLink, renew, 'quiet')),
    );
  }

  const sheet = Sheet.open(texts, texts.friends, async () => {
    const [list, link] = await Promise.all([friends.list(), friends.link()]);
    list.sort((a, b) => Number(b.playing) - Number(a.playing) || a.name.localeCompare(b.name));
    return [
      list.length > 0 ? make('ul', {}, ...list.map(rowOf)) : hint(texts.noFriends),
      linkSection(link),
    ];
  });
  return sheet.closed;
}

export async function askAboutLink(
  site: Site,
  friends: Friends,
  code: string,
): Promise<Named | null> {
  const texts = textsOf(site);
  let added: Named | null = null;

  async function add(): Promise<void> {
    added = await friends.add(code);
    sheet.close();
  }

  const sheet = Sheet.open(texts, texts.friends, async () => {
    const { name, friend, self } = await friends.peek(code);
    if (self || friend) return [hint(self ? texts.ownLink : fill(texts.alreadyFriend, name))];
    return [
      make('p', {}, fill(texts.addFriendQuestion, name)),
      make(
        'section',
        {},
        sheet.button(texts.addFriend, add, 'main'),
        sheet.button(texts.cancel, () => sheet.close()),
      ),
    ];
  });
  await sheet.closed;
  return added;
}
