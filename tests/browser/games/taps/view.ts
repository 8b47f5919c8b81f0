import { boards, openRoom, replays, saves } from 'tickroom/client';
import type { game } from './game';

const room = await openRoom<typeof game>({ solo: true, pointer: document.querySelector('main')! });
addEventListener('keydown', ({ code }) => {
  if (code === 'Space') room.input({ tap: true });
  if (code === 'KeyN') void room.restart();
});
addEventListener('keyup', () => room.input({ tap: false }));

const heard: string[] = [];
room.on(
  'tapped',
  ({ confirms, predicted }) => confirms || heard.push(predicted ? 'predicted' : 'plain'),
);
Object.assign(globalThis, { boards, replays, saves, heard, version: 1 });
