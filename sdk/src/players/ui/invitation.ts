// The notice of the latest invitation. Like the overlay, it takes neither the focus nor any key.

import type { Identity } from '../identity';
import { tagOf } from '../invites';
import type { Friends, Invite } from '../types';
import { make, mount } from './dom';
import { fill, textsOf } from './texts';

/** The server repeats an invitation for as long as it lasts, so the answered ones are noted. */
const ANSWERS_KEPT = 50;

export function showInvites(identity: Identity, friends: Friends): () => void {
  const { site, store } = identity;
  let host: HTMLElement | undefined;
  const answered = (): string[] => store.get<string[]>('answered') ?? [];

  function answer(invite: Invite): void {
    store.set('answered', [...answered(), tagOf(invite)].slice(-ANSWERS_KEPT));
    host?.remove();
  }

  function join(invite: Invite): void {
    answer(invite);
    const address = new URL(location.href);
    address.searchParams.set('room', invite.room);
    address.searchParams.delete('watch');
    site.room?.leave();
    // Going to the same address would only scroll, if it has a fragment.
    if (address.href === location.href) location.reload();
    else location.assign(address);
  }

  const stop = friends.onInvite((invite) => {
    const isThere = site.room?.id === invite.room && site.room.status === 'playing';
    if (isThere || answered().includes(tagOf(invite))) return;
    const texts = textsOf(site);
    const notice = make(
      'div',
      { className: 'invitation', popover: 'manual', role: 'alert' },
      make('p', {}, fill(texts.invitation, invite.from.name)),
      make('button', { className: 'main', onclick: () => join(invite) }, texts.accept),
      make(
        'button',
        { className: 'close', ariaLabel: texts.dismiss, onclick: () => answer(invite) },
        '×',
      ),
    );
    host?.remove();
    host = mount('tickroom-invitation', notice);
    notice.showPopover();
  });
  let invited: string | undefined;
  const unsubscribe = identity.subscribe(({ id, merge }) => {
    if (invited !== undefined && invited !== id && invited !== merge?.guest) host?.remove();
    invited = id;
  });
  return () => {
    stop();
    unsubscribe();
    host?.remove();
  };
}
