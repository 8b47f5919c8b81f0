// `<tickroom-votes>`: the vote that is open, how the last one ended, and the way to call one.

import { make } from '../players/ui/dom';
import { fill } from '../players/ui/texts';
import { button, complaints, frame, keyed, part, setText } from './panel';
import type { Panel } from './panel';

const RESULT_MS = 6000;

export function showVotes(panel: Panel): () => void {
  const { room, signal, texts } = panel;
  const [note, attempt] = complaints(panel);
  const nameOf = (option: string): string =>
    Object.hasOwn(texts.options, option) ? texts.options[option] : option;

  const [question, clock] = [part('question', 'p', { role: 'status' }), part('about', 'p')];
  const choices = part('choices', 'div', { role: 'group' });
  const place = keyed<string>(
    choices,
    (option) => option,
    (option) => {
      const choice = button('choice', nameOf(option), () => attempt(room.castVote(option)));
      choice.append(' ', part('count', 'span'));
      return choice;
    },
  );

  const topics = room.voteTopics.filter(({ players }) => players);
  const calls = topics.map(({ name, question: text }) =>
    button('call', text, () => attempt(room.callVote(name))),
  );
  const menu = part(
    'menu',
    'details',
    {},
    part('opener', 'summary', {}, texts.callVote),
    make('div', {}, ...calls),
  );
  const box = frame(panel, texts.votes, question, choices, clock, menu, note);

  let [result, timer] = ['', 0];
  if (room.voteTopics.length > 0) {
    const stop = room.on('vote', ({ topic, choice }) => {
      const asked = room.voteTopics.find(({ name }) => name === topic)!.question;
      result = `${asked} ${choice === 'none' ? texts.undecided : nameOf(choice)}`;
      clearTimeout(timer);
      timer = setTimeout(() => ((result = ''), draw()), RESULT_MS);
      draw();
    });
    signal.addEventListener('abort', stop);
  }
  // A room in which nothing happens tells no subscriber that time passes.
  const ticker = setInterval(() => room.vote && draw(), 500);
  signal.addEventListener('abort', () => clearInterval(ticker));

  function draw(): void {
    const { vote } = room;
    const hadFocus = box.matches(':focus-within');
    setText(question, vote?.question ?? result);
    place(vote?.options ?? []).forEach((choice, at) => {
      const isMine = String(vote!.mine === vote!.options[at]);
      if (choice.ariaPressed !== isMine) choice.ariaPressed = isMine;
      choice.toggleAttribute('disabled', room.seat === null);
      setText(choice.lastElementChild!, `${vote!.counts[at] ?? 0}`);
    });
    const cast =
      vote && fill(texts.voted, `${vote.counts.reduce((a, b) => a + b, 0)}/${vote.voters}`);
    setText(
      clock,
      vote ? `${cast} · ${fill(texts.secondsLeft, `${Math.ceil(vote.secondsLeft)}`)}` : '',
    );

    const isOver = ['lobby', 'over'].includes(room.round.phase);
    calls.forEach((call, at) => (call.hidden = topics[at].name === 'rematch' && !isOver));
    const wasHidden = menu.hidden;
    menu.hidden = vote !== null || room.seat === null || calls.every((call) => call.hidden);
    box.hidden = menu.hidden && !vote && !result;
    if (menu.hidden === wasHidden) return;
    menu.open = false;
    // What had the keyboard has just gone.
    if (hadFocus) box.querySelector<HTMLElement>(vote ? '.choice' : 'summary')?.focus();
  }
  return draw;
}
