// The page: opens the room, then hands it to the controls, the canvas, the panels and the profile.

import { openRoom } from 'tickroom/client';
import { startControls } from './controls';
import { startDrawing } from './draw';
import type { game } from './game';
import { startPanels } from './panels';
import { startProfile } from './profile';

const room = await openRoom<typeof game>({ link: { button: false } });
if (room.seat !== null) startControls(room);
startDrawing(room);
startPanels(room);
startProfile(room);
