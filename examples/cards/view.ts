// The page: opens the room, hands it to the table and the hand, and offers the invitation.

import { openRoom } from 'tickroom/client';
import type { game } from './game';
import { startHand } from './hand';
import { element } from './page';
import { startTable } from './table';

const savedName = localStorage.getItem('name') ?? '';
const room = await openRoom<typeof game>({ name: savedName || undefined, link: { button: false } });
document.body.dataset.role = room.seat === null ? 'watching' : 'playing';
startTable(room);
if (room.seat !== null) startHand(room);

const link = element<HTMLInputElement>('invite-link');
link.value = room.invitation;
link.addEventListener('focus', () => link.select());
link.addEventListener('click', () => room.link?.showInvite());
element<HTMLAnchorElement>('play').href = room.invitation;
const watch = new URL(room.invitation);
watch.searchParams.set('watch', '');
element<HTMLAnchorElement>('watch').href = watch.href;

const name = element<HTMLInputElement>('name');
name.value = savedName;
// A name is given on joining, so a new one means joining again.
name.addEventListener('change', () => {
  localStorage.setItem('name', name.value.trim());
  room.leave();
  history.replaceState(null, '', room.invitation);
  location.reload();
});
