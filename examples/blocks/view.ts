// The page: opens the room, then hands it to the controls, the boards, the panels and the sound.

import { openRoom } from 'tickroom/client';
import { startControls } from './controls';
import { startDrawing } from './draw';
import type { game } from './game';
import { startPanels } from './panels';
import { settings, startSettings } from './settings';
import { startSounds } from './sounds';
import { texts, translatePage } from './words';

translatePage();
const room = await openRoom<typeof game>({
  name: settings.name || undefined,
  overlay: texts.overlay,
  link: { texts: texts.link },
});
startSettings(room);
startControls(room);
startPanels(room);
startDrawing(room);
startSounds(room);
