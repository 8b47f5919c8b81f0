// The page: opens the room, then hands it to the controls, the canvas and the panels.

import { openRoom } from 'tickroom/client';
import { startControls } from './controls';
import { startDrawing } from './draw';
import type { game } from './game';
import { savedName, showNotice, startPanels } from './panels';

try {
  const room = await openRoom<typeof game>({ name: savedName() });
  if (room.status === 'playing') startControls(room);
  startDrawing(room);
  startPanels(room);
} catch (error) {
  showNotice('Could not join', error as Error);
}
