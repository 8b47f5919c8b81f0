// `friends`: links, the list and invitations.

import type { Identity } from './identity';
import { Invites } from './invites';
import type { Friend, Friends } from './types';
import { askAboutLink, showFriends } from './ui/friends';
import { showInvites } from './ui/invitation';

export function makeFriends(identity: Identity): Friends {
  const { site } = identity;
  const invites = new Invites(identity);

  const friends: Friends = {
    async link({ renew = false } = {}) {
      const { code } = await identity.call<{ code: string }>('friends/code', { renew });
      // The rest of this page's query is the player's own, and may be private.
      return new URL(`?friend=${encodeURIComponent(code)}`, location.href).href;
    },
    peek: (code) => identity.call('friends/peek', { code }),
    add: (code) => identity.call('friends/add', { code }),
    remove: async (id) => void (await identity.call('friends/remove', { id })),
    list: async () => (await identity.call<{ friends: Friend[] }>('friends/list')).friends,
    async invite(id, room = site.room?.status === 'closed' ? undefined : site.room?.id) {
      if (!room) throw new site.RoomError('not-playing', 'There is no room to invite a friend to.');
      await identity.call('friends/invite', { id, room });
    },
    onInvite: (listener) => invites.listen(listener),
    async acceptLink() {
      const code = new URLSearchParams(location.search).get('friend');
      if (!code) return null;
      const friend = await askAboutLink(site, friends, code);
      const address = new URL(location.href);
      address.searchParams.delete('friend');
      history.replaceState(history.state, '', address);
      return friend;
    },
    show: () => showFriends(site, friends),
    showInvites: () => showInvites(identity, friends),
  };
  return friends;
}
