// The page: opens the room, then draws it every frame.

import { openRoom } from 'tickroom/client';
import { startControls } from './controls';
import { startEffects } from './effects';
import { drawEntities } from './entities';
import { drawEyes } from './eyes';
import type { game } from './game';
import { drawHud, savedName, startHud } from './hud';
import { buildLevel } from './level';
import { drawParticles } from './particles';
import { buildSky } from './sky';
import { animate } from './stage';

const room = await openRoom<typeof game>({ name: savedName(), link: { button: false } });
buildSky();
buildLevel(room.map);
startEffects(room);
startHud(room);
if (room.seat !== null) startControls(room);

animate((dt, time) => {
  drawEyes(room, dt, time);
  drawEntities(room, dt, time);
  drawParticles(dt);
  drawHud(room);
});
