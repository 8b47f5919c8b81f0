// The director plans each wave while the one before is being fought.

import type { Rules, World } from 'tickroom';
import type { game } from './game';

type Game = typeof game;

export function consultDirector(world: World<Game>): void {
  const heroes = world.all('hero');
  let health = 0;
  for (const hero of heroes) health += hero.health;
  world.ask('nextWave', {
    wave: world.shared.wave + 1,
    standing: heroes.length,
    fallen: world.all('fallen').length,
    meanHealth: Math.round(health / Math.max(1, heroes.length)),
    mobsLeft: world.all('mob').length,
  });
}

export const questions: Rules<Game>['questions'] = {
  nextWave: {
    floor({ wave, fallen, meanHealth }) {
      const isHurting = fallen > 0 || meanHealth < 50;
      return {
        mix: wave % 3 === 0 ? 'brutes' : wave % 3 === 2 ? 'runners' : 'mixed',
        breather: isHurting,
        pressure: isHurting ? 2 : meanHealth > 90 ? 4 : 3,
      };
    },
    settled({ picks, state }, world) {
      const { shared } = world;
      // The wave may have come early, or the round have ended, while the model thought.
      if (state.wave !== shared.wave + 1) return;
      shared.plan = { mix: picks.mix, pressure: picks.pressure };
      if (picks.breather) shared.nextWave += world.ticks(10);
    },
  },
};
