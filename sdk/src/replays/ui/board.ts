// `<tickroom-board>`: the top of a board, and the player's own part of it.

import type { RoomError } from '../../client/error';
import { make, shelter } from '../../players/ui/dom';
import { fill } from '../../players/ui/texts';
import type { BoardEntry, Boards, Replays } from '../types';
import type { Venue } from '../venue';
import { BOARD_STYLE } from './style';
import { textsOf } from './texts';

const REFRESH_MS = 30_000;

export function showBoard(
  host: HTMLElement,
  signal: AbortSignal,
  venue: Venue,
  { boards, replays }: { boards: Boards; replays: Replays },
): void {
  const texts = textsOf(venue.site);
  const [list, note] = [make('ol', {}), make('p', { role: 'status' }, texts.loading)];
  const retry = make('button', { hidden: true, onclick: () => void refresh() }, texts.tryAgain);
  shelter(host, BOARD_STYLE, list, note, retry);
  note.part.add('note');
  let [latest, shown] = [0, ''];

  function numberOf(attribute: string): number | undefined {
    const text = host.getAttribute(attribute);
    return text === null ? undefined : Number(text);
  }

  async function read(): Promise<BoardEntry[]> {
    const [board, ago] = [host.getAttribute('board'), numberOf('ago')];
    if (!board) throw new Error('Name the board: <tickroom-board board="best">');
    const { entries, me } = await boards.top(board, { limit: numberOf('limit'), ago });
    if (!me || me.rank <= entries.length) return [...entries];
    const near = await boards.around(board, { each: numberOf('around') ?? 1, ago });
    return [...entries, ...near.entries.filter(({ rank }) => rank > entries.length)];
  }

  async function refresh(): Promise<void> {
    const turn = ++latest;
    try {
      const entries = await read();
      if (turn !== latest) return;
      [note.textContent, retry.hidden] = [entries.length > 0 ? '' : texts.noScores, true];
      // Drawing the same again would take the focus from a row.
      if (shown !== (shown = JSON.stringify(entries))) list.replaceChildren(...entries.map(row));
    } catch (error) {
      if (turn === latest)
        [note.textContent, retry.hidden] = [venue.explain(error as RoomError), false];
    }
  }

  function row(entry: BoardEntry, at: number, entries: BoardEntry[]): HTMLElement {
    const { rank, name, alias, score, mine, link } = entry;
    const cell = (part: string, text: string, more = {}): HTMLElement => {
      const element = make(part === 'name' ? 'bdi' : 'span', { className: part, ...more }, text);
      element.part.add(part);
      return element;
    };
    const anchor = make(
      'a',
      { href: link, title: texts.watchEntry, ariaCurrent: mine ? 'true' : null },
      cell('rank', rank.toLocaleString()),
      cell('name', name, alias ? { className: 'name alias', title: texts.alias } : {}),
      mine && cell('you', texts.you),
      cell('score', score.toLocaleString()),
    );
    anchor.part.add('row', ...(mine ? ['mine'] : []));
    anchor.addEventListener('click', (event) => {
      // These ask for a new tab.
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      const watching = new CustomEvent('watch', { detail: entry, cancelable: true });
      const caption = `${fill(`${rank.toLocaleString()}. {}`, name)}: ${score.toLocaleString()}`;
      if (host.dispatchEvent(watching)) void replays.play(entry, caption);
    });
    // The key that follows this link must not also reach the game.
    anchor.addEventListener('keydown', (event) => event.key === 'Enter' && event.stopPropagation());
    return make(
      'li',
      { className: at > 0 && entries[at - 1].rank + 1 < rank ? 'apart' : '' },
      anchor,
    );
  }

  const observer = new MutationObserver(() => {
    // One board's rows must not stand under another's name.
    list.replaceChildren();
    [shown, note.textContent] = ['', texts.loading];
    void refresh();
  });
  observer.observe(host, { attributeFilter: ['board', 'limit', 'around', 'ago'] });
  const timer = setInterval(
    () => document.hidden || !host.checkVisibility() || refresh(),
    REFRESH_MS,
  );
  venue.on('scores', () => void refresh(), signal);
  addEventListener('online', () => void refresh(), { signal });
  // A rename or a sign-in changes what the rows say.
  const subscribed = venue
    .account()
    .then(({ identity }) => identity.subscribe(() => void refresh()));
  signal.addEventListener('abort', () => {
    observer.disconnect();
    clearInterval(timer);
    subscribed.then(
      (stop) => stop(),
      () => {},
    );
  });
  subscribed.catch(() => {});
  void refresh();
}
