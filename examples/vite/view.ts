// The page: opens the room on the game's server, then hands it to the controls and the drawing.

import { openRoom } from 'tickroom/client';
import { startControls } from './controls';
import { startDrawing } from './draw';
import type { game } from './game';

// Vite fills this in. When `tickroom` serves the page itself, the game is at the page's address.
const url = (import.meta as { env?: { VITE_GAME_URL?: string } }).env?.VITE_GAME_URL;

const room = await openRoom<typeof game>({ url });
const canvas = document.querySelector('canvas')!;
if (room.seat !== null) startControls(room, canvas);
startDrawing(room, canvas);
