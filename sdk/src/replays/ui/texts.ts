// The words of the ready elements and of a replay's controls. Each is shown as text, never as HTML,
// and `{}` stands for a value.

export const ENGLISH = {
  loading: 'Loading…',
  tryAgain: 'Try again',

  noScores: 'No scores yet.',
  you: 'you',
  alias: 'An alias',
  watchEntry: 'Watch the replay',

  signAs: 'Sign your run',
  saveScore: 'Save',
  saving: 'Saving…',
  queued: 'Kept on this device, to be sent later. {}',
  ranked: 'Saved. Rank {}',
  bestStands: 'Your best still stands, at rank {}',
  notCounted: 'This run does not count on the board.',
  refused: 'Score not saved. {}',
  earlierRefused: 'An earlier score was not saved. {}',
  /** With `''` there is no such notice, for a view that says so itself. */
  unrankedRun: 'Unranked run',

  replay: 'Replay',
  back: 'Back',
  playReplay: 'Play',
  pauseReplay: 'Pause',
  position: 'Position',
  speed: 'Speed',
  follow: 'Follow',
  nobody: 'Nobody',
  copyLink: 'Copy link',
  linkCopied: 'Copied',

  /** By error code: what to say in place of the error's own message. */
  messages: {} as { readonly [code: string]: string },
};

export type ReplayTexts = Readonly<typeof ENGLISH>;

export function textsOf(site: { readonly texts: Partial<ReplayTexts> | undefined }): ReplayTexts {
  return { ...ENGLISH, ...site.texts };
}
