// `<tickroom-asks>`: a button for each thing that this player can ask of an AI.

import { fill } from '../players/ui/texts';
import { button, complaints, driverOf, frame, keyed, part, setText } from './panel';
import type { AnyRoom, Panel } from './panel';

type Button = ReturnType<AnyRoom['askButtons']>[number];

export function showAsks(panel: Panel): () => void {
  const { room, texts } = panel;
  const [note, attempt] = complaints(panel);
  const seats = part('seats', 'div');
  const box = frame(panel, texts.asks, seats, note);

  const drawers = new WeakMap<HTMLElement, (buttons: Button[]) => void>();
  const place = keyed<number>(seats, String, (seat) => {
    const [title, badge, about] = [
      part('name', 'bdi'),
      part('badge', 'span'),
      part('about', 'span'),
    ];
    const choices = part('choices', 'div');
    const fillChoices = keyed<Button>(
      choices,
      (ask) => JSON.stringify(ask),
      (ask) => button('choice', ask.label, () => attempt(room.ask(ask))),
    );
    const summary = part('opener', 'summary', {}, title, ' ', badge, ' ', about);
    summary.addEventListener('click', ({ detail }) => detail > 0 && summary.blur());
    const menu = part(
      'menu',
      'details',
      { open: panel.host.hasAttribute('open') },
      summary,
      choices,
    );
    drawers.set(menu, (buttons) => {
      const { name, driver } = room.roster.find(({ index }) => index === seat)!;
      setText(title, fill(texts.askOf, name));
      setText(badge, driverOf(panel, driver));
      setText(about, isAsked(seat) ? texts.thinking : '');
      // While an ask is open its buttons stay, and so does the keyboard's place among them.
      if (!isAsked(seat)) fillChoices(buttons);
      const isBusy = String(isAsked(seat));
      if (choices.ariaBusy !== isBusy) choices.ariaBusy = isBusy;
    });
    return menu;
  });

  function isAsked(seat: number): boolean {
    return (
      room.seat !== null &&
      room.roster.some((entry) => entry.index === seat && Reflect.get(entry, 'asked'))
    );
  }

  let drawnTick = -1;
  return () => {
    if (drawnTick === (drawnTick = room.tick)) return;
    const buttons = room.askButtons();
    const shown = room.roster
      .map(({ index }) => index)
      .filter((seat) => isAsked(seat) || buttons.some((ask) => ask.seat === seat));
    place(shown).forEach((menu, at) =>
      drawers.get(menu)!(buttons.filter(({ seat }) => seat === shown[at])),
    );
    box.hidden = shown.length === 0;
  };
}
