// `<tickroom-roster>`: who is in the room. A watcher picks whom to follow here.

import { fill } from '../players/ui/texts';
import { button, driverOf, frame, keyed, part, setText } from './panel';
import type { AnyRoom, Panel } from './panel';

const MOST_SHOWN = 64;

type Entry = AnyRoom['roster'][number];

export function showRoster(panel: Panel): () => void {
  const { host, room, texts } = panel;
  const [list, more] = [part('list', 'ol'), part('more', 'p')];
  frame(panel, texts.players, list, more);

  function row({ index }: Entry): HTMLElement {
    const cells = [
      part('name', 'bdi'),
      part('badge', 'span'),
      part('about', 'span'),
      part('score', 'span'),
    ];
    const follow = (): void => room.follow(room.following === index ? null : index);
    return part(
      'row',
      'li',
      {},
      ...cells,
      room.seat === null && button('follow', texts.follow, follow),
    );
  }
  const place = keyed<Entry>(list, ({ index }) => `${index} ${room.seat}`, row);

  return () => {
    const order = (a: Entry, b: Entry): number => (a.team ?? '').localeCompare(b.team ?? '');
    const entries = room.roster.toSorted(order).slice(0, MOST_SHOWN);
    place(entries).forEach((item, at) => {
      const { index, name, driver, away, team, score } = entries[at];
      const about = [index === room.seat && texts.you, team, away && texts.away];
      const cells = [
        name,
        driverOf(panel, driver),
        about.filter(Boolean).join(', '),
        host.hasAttribute('no-scores') ? '' : `${score}`,
      ];
      cells.forEach((text, cell) => setText(item.children[cell], text));
      const [follow, isFollowed] = [item.children[cells.length], String(room.following === index)];
      if (!follow || (follow.ariaPressed === isFollowed && follow.ariaLabel?.endsWith(name)))
        return;
      [follow.ariaPressed, follow.ariaLabel] = [isFollowed, `${texts.follow}: ${name}`];
    });
    const others = room.headcount - entries.length;
    setText(more, others > 0 ? fill(texts.andMore, others.toLocaleString()) : '');
  };
}
