// The sliders and presets, and the choice of whose link they set.

import { copyTemplate, find, setText } from './dom';
import type { Link } from './link';
import { colorOf } from './pane';
import type { Pane } from './pane';
import type { Conditions } from './pipe';
import { DIALS, PLAYERS, PRESETS, describe } from './settings';

export class Controls {
  /** The player whose link is being set, or null for everyone's. */
  target: number | null;

  readonly #panes: readonly Pane[];
  readonly #onChange: () => void;
  /** Each brings one control up to date. */
  readonly #updates: (() => void)[] = [];

  constructor(panes: readonly Pane[], target: number | null, onChange: () => void) {
    this.#panes = panes;
    this.target = target;
    this.#onChange = onChange;
    for (const player of [null, ...PLAYERS]) this.#addTarget(player);
    for (const dial of DIALS) this.#addSlider(dial);
    for (const [name, conditions] of Object.entries(PRESETS)) this.#addPreset(name, conditions);
  }

  update(): void {
    if (this.#linksOf(this.target).length === 0) this.target = null;
    find('aside').style.setProperty('--player', this.target ? colorOf(this.target) : null);
    for (const update of this.#updates) update();
  }

  #addTarget(player: number | null): void {
    const button = addButton('#targets', String(player ?? 'Everyone'), () => {
      this.target = player;
      this.#onChange();
    });
    if (player) button.ariaLabel = `Only player ${player}`;
    this.#updates.push(() => {
      button.disabled = this.#linksOf(player).length === 0;
      button.ariaPressed = String(this.target === player);
    });
  }

  #addSlider({ key, label, unit, max, step }: (typeof DIALS)[number]): void {
    const row = find('#sliders').appendChild(copyTemplate('slider'));
    const input = find<HTMLInputElement>('input', row);
    Object.assign(input, { max, step, ariaLabel: label });
    setText(find('span', row), label);
    input.addEventListener('input', () => this.#set({ [key]: input.valueAsNumber }));
    this.#updates.push(() => {
      const values = this.#linksOf(this.target).map((link) => link.conditions[key]);
      const [least, most] = [Math.min(...values), Math.max(...values)];
      input.valueAsNumber = most;
      setText(find('b', row), (least === most ? most : `${least}–${most}`) + unit);
    });
  }

  #addPreset(name: string, conditions: Conditions): void {
    const button = addButton('#presets', name, () => this.#set(conditions));
    button.title = describe(conditions);
    const matches = (link: Link): boolean =>
      DIALS.every(({ key }) => link.conditions[key] === conditions[key]);
    this.#updates.push(() => {
      button.ariaPressed = String(this.#linksOf(this.target).every(matches));
    });
  }

  #set(change: Partial<Conditions>): void {
    for (const link of this.#linksOf(this.target)) {
      link.conditions = { ...link.conditions, ...change };
    }
    this.#onChange();
  }

  #linksOf(player: number | null): Link[] {
    const chosen = this.#panes.filter((pane) => player === null || pane.player === player);
    return chosen.map((pane) => pane.link);
  }
}

function addButton(group: string, text: string, onClick: () => void): HTMLButtonElement {
  const button = find(group).appendChild(document.createElement('button'));
  button.textContent = text;
  button.addEventListener('click', onClick);
  return button;
}
