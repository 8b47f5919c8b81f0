// The page: opens a solo run, then hands it to the controls, the board and the panels.
// When the address names a replay, the same room plays that instead.

import { openRoom } from 'tickroom/client';
import { startControls } from './controls';
import { startDrawing } from './draw';
import type { game } from './game';
import { board } from './page';
import { startPanels } from './panels';

const room = await openRoom<typeof game>({ solo: true, pointer: board, waitForInput: true });
startControls(room);
startDrawing(room);
startPanels(room);
