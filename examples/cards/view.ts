// The page: opens the room, hands it to the table and the hand, and offers the invitation.

import { openRoom } from 'tickroom/client';
import type { game } from './game';
import { startHand } from './hand';
import { element } from './page';
import { startTable } from './table';

const savedName = localStorage.getItem('name') ?? '';
const room = await openRoom<typeof game>({ name: savedName || undefined });
document.body.dataset.role = room.seat === null ? 'watching' : 'playing';
startTable(room);
if (room.seat !== null) startHand(room);

const address = new URL(`?room=${encodeURIComponent(room.id)}`, location.href);
const link = element<HTMLInputElement>('invite-link');
link.value = address.href;
link.addEventListener('focus', () => link.select());
element<HTMLAnchorElement>('play').href = address.href;
element<HTMLAnchorElement>('watch').href = `${address.href}&watch`;

const name = element<HTMLInputElement>('name');
name.value = savedName;
// A name is given on joining, so a new one means joining again.
name.addEventListener('change', () => {
  localStorage.setItem('name', name.value.trim());
  room.leave();
  location.replace(address);
});
