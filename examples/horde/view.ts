// The page: opens the room, then hands it to the controls, the canvas and the panels.

import { openRoom } from 'tickroom/client';
import { startControls } from './controls';
import { startDrawing } from './draw';
import type { game } from './game';
import { savedName, startPanels } from './panels';

const room = await openRoom<typeof game>({ name: savedName() });
if (room.seat !== null) startControls(room);
startDrawing(room);
startPanels(room);
