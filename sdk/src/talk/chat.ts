// `<tickroom-chat>`: what has been said, by people and by AI seats, and the ways to say something.

import { make } from '../players/ui/dom';
import { button, complaints, driverOf, frame, keyed, part } from './panel';
import type { Panel } from './panel';

const MOST_SHOWN = 100;
const MOST_CHARS = 200;
const SILENCED = 'tickroom:ai-lines';

interface Line {
  readonly id: string;
  readonly name: string;
  /** Comes from the host and stands apart from the name, so that no name can pass for it. */
  readonly badge: string;
  readonly sort: string;
  readonly text: string;
}

export function showChat(panel: Panel): () => void {
  const { room, signal, texts } = panel;
  const { chat } = room;
  const log = part('log', 'div', { role: 'log', ariaLabel: texts.chat, tabIndex: 0 });
  const [note, attempt] = complaints(panel);
  const toTeam = make('input', { type: 'checkbox' });
  const say = (text: string): Promise<boolean> =>
    attempt(chat.send(text, { team: toTeam.checked }));

  const canned = part('canned', 'div', { hidden: true, role: 'group', ariaLabel: texts.quickChat });
  const opener = button('opener', chat.mode === 'text' ? '☺' : texts.quickChat, () =>
    open(canned.hidden === true),
  );
  opener.ariaLabel = texts.quickChat;
  function open(isOpen: boolean): void {
    const hadFocus = canned.matches(':focus-within');
    [canned.hidden, opener.ariaExpanded] = [!isOpen, String(isOpen)];
    if (hadFocus) opener.focus();
  }
  open(false);
  for (const text of [...chat.emotes, ...chat.lines]) {
    const pick = (): void => void say(text).then(() => open(false));
    canned.append(button(chat.emotes.includes(text) ? 'emote' : 'line', text, pick));
  }

  const form = part('form', 'form', {}, canned.children.length > 0 && opener);
  if (chat.mode === 'text') form.append(...typing(panel, form, say));
  const silencer = aiLinesBox(panel);
  const options = part(
    'options',
    'div',
    {},
    room.hasTeams && make('label', {}, toTeam, texts.toTeam),
    silencer,
  );
  const box = frame(panel, texts.chat, log, note, form, canned, options);
  box.addEventListener('keydown', ({ key, target }) => {
    if (key !== 'Escape') return;
    if (canned.hidden) (target as HTMLElement).blur();
    else open(false);
  });

  let [lines, seen, count] = [[] as Line[], new Set<string>(), 0];
  const fill = keyed<Line>(log, ({ id }) => id, row);
  function add(more: Line[]): void {
    const isAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 24;
    fill((lines = [...lines, ...more].slice(-MOST_SHOWN)));
    if (isAtEnd) log.scrollTop = log.scrollHeight;
  }
  if (room.hasAi) {
    const stop = room.on('say', ({ seat, text }) => {
      const { name = '', driver = 'ai' } = room.roster.find(({ index }) => index === seat) ?? {};
      add([{ id: `ai.${count++}`, name, badge: driverOf(panel, driver), sort: 'ai', text }]);
    });
    signal.addEventListener('abort', stop);
  }

  let shown: unknown;
  return () => {
    form.hidden = room.seat === null || chat.mode === 'off';
    if (toTeam.parentElement) toTeam.parentElement.hidden = form.hidden;
    if (shown !== (shown = chat.messages)) {
      const fresh = chat.messages.filter(({ id }) => !seen.has(id));
      seen = new Set(chat.messages.map(({ id }) => id));
      const badges = { all: '', team: texts.team, seats: texts.aside };
      add(
        fresh.map((said) => ({
          ...said,
          badge: said.seat === null ? texts.announcement : badges[said.to],
        })),
      );
    }
    box.hidden = form.hidden && lines.length === 0;
  };
}

function row({ name, badge, sort, text }: Line): HTMLElement {
  const parts = [
    badge && part('badge', 'span', {}, badge),
    name && part('name', 'bdi', {}, name),
    part('text', 'bdi', {}, text),
  ];
  return part(`message ${sort}-message`, 'p', {}, ...parts.flatMap((each) => [each, ' ']));
}

function typing(
  { host, signal, texts }: Panel,
  form: HTMLFormElement,
  say: (text: string) => Promise<boolean>,
): HTMLElement[] {
  const input = part('input', 'input', {
    ariaLabel: texts.message,
    placeholder: texts.message,
    maxLength: MOST_CHARS,
    autocomplete: 'off',
    enterKeyHint: 'send',
  });
  form.addEventListener('submit', async (event) => {
    event.preventDefault();
    const text = input.value.trim();
    input.value = '';
    // With the key that opens it, an empty message gives the keyboard back to the game.
    if (!text) input.blur();
    else if (!(await say(text))) input.value ||= text;
  });
  const open = (event: KeyboardEvent): void => {
    const isFree = !document.activeElement || document.activeElement.matches('body, canvas');
    if (event.key !== host.getAttribute('key') || !isFree || form.hidden) return;
    event.preventDefault();
    input.focus();
  };
  addEventListener('keydown', open, { signal });
  return [input, part('send', 'button', {}, texts.send)];
}

/** The choice is kept for the player's next visit, where the browser lets a page keep anything. */
function aiLinesBox({ room, texts }: Panel): HTMLElement | false {
  if (!room.hasAi) return false;
  const attempt = (use: (storage: Storage) => unknown): void => {
    try {
      use(localStorage);
    } catch {}
  };
  attempt((storage) => (room.aiLines &&= storage.getItem(SILENCED) !== 'false'));
  const box = make('input', { type: 'checkbox', checked: room.aiLines });
  box.addEventListener('change', () => {
    room.aiLines = box.checked;
    attempt((storage) => storage.setItem(SILENCED, String(box.checked)));
  });
  box.addEventListener('click', ({ detail }) => detail > 0 && box.blur());
  return make('label', {}, box, texts.aiLines);
}
