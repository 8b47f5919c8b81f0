// The words of the elements for chat, the roster, votes and asks. Each is shown as text, never as
// HTML, and `{}` stands for a value.

export const ENGLISH = {
  chat: 'Chat',
  message: 'Message',
  send: 'Send',
  quickChat: 'Quick chat',
  toTeam: 'Team only',
  team: 'team',
  aside: 'not to all',
  announcement: 'Announcement',
  aiLines: 'AI lines',
  players: 'Players',
  you: 'you',
  ai: 'AI',
  bot: 'bot',
  away: 'away',
  follow: 'Follow',
  andMore: 'and {} more',
  votes: 'Votes',
  callVote: 'Call a vote',
  secondsLeft: '{} s',
  voted: '{} voted',
  undecided: 'Undecided',
  asks: 'Requests',
  askOf: 'Ask {}',
  thinking: 'Thinking…',
  /** By the name of a vote's option: what to show in its place. */
  options: {} as { readonly [name: string]: string },
  /** By error code: what to say in place of the error's own message. */
  messages: {} as { readonly [code: string]: string },
};

export type TalkTexts = Readonly<typeof ENGLISH>;
