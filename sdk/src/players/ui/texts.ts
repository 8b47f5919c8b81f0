// The words of the ready sheets. Each is shown as text, never as HTML, and `{}` stands for a value.

export const ENGLISH = {
  close: 'Close',
  cancel: 'Cancel',
  loading: 'Loading…',
  tryAgain: 'Try again',
  remove: 'Remove',

  keepProgress: 'Keep my progress',
  account: 'Your account',
  name: 'Your name',
  rename: 'Rename',
  renamed: 'Your name has been changed.',
  guestIntro:
    'You are playing as a guest, so only this browser can reach your progress. A passkey keeps it on all your devices, with no password.',
  createPasskey: 'Create a passkey',
  signIn: 'Sign in with a passkey',
  signInHint: 'Signing in adds what you have here to your account.',
  created: 'Passkey created. Your progress is kept.',
  signedIn: 'Signed in as {}.',
  siteIntro: 'You are signed in through this site, and your progress is kept.',
  siteGuestIntro: 'You are playing as a guest. Sign in on this site to keep your progress.',
  siteSignIn: 'Sign in',
  join: 'Join the game',
  cancelled: 'No passkey was used. Nothing has changed.',
  hasPasskey: 'This device already has a passkey for your account.',
  needsName:
    'Passkeys do not work at an IP address. Open the game by its host name, or at localhost.',
  needsHttps: 'Passkeys need a secure page. Open the game with https.',
  needsOwnTab: 'Passkeys do not work inside another site. Open the game in a tab of its own.',
  needsNewerBrowser: 'This browser is too old for passkeys.',

  merge: 'Your progress as a guest',
  moved: 'Brought along',
  merged: 'Combined',
  kept: 'Kept from your account',
  stats: 'Stats combined',
  rounds: 'Rounds added',
  conflicts: 'Choose what to keep',
  conflictsHint: 'Both are kept until you choose.',
  keepGuests: 'From your guest',
  keepDevices: 'From this device',
  keepAccounts: 'Saved online',
  nothing: 'Nothing',

  passkeys: 'Passkeys',
  passkey: 'Passkey',
  addPasskey: 'Add a passkey',
  devices: 'Devices',
  device: 'Device',
  thisDevice: 'This device',
  since: 'Since {}',
  signOut: 'Sign out',
  signOutOthers: 'Sign out other devices',
  signedOut: 'You are signed out.',
  export: 'Download my data',
  delete: 'Delete my data',
  deleteWarning:
    'This deletes your name, saves, records and friends in this game, on every device. It cannot be undone.',
  deleteForGood: 'Delete for good',
  deleted: 'Your data has been deleted.',
  playOn: 'Back to the game',

  friends: 'Friends',
  noFriends: 'No friends yet. Send someone your link.',
  playing: 'Playing now',
  notPlaying: 'Not playing',
  invite: 'Invite',
  invited: '{} has been invited.',
  link: 'Your friend link',
  linkHint: 'Anyone who opens it can become your friend.',
  copy: 'Copy',
  copied: 'The link has been copied.',
  renewLink: 'Make a new link',
  renewed: 'The old link no longer works.',
  addFriend: 'Add friend',
  addFriendQuestion: 'Add {} as a friend? You will each see when the other is playing.',
  alreadyFriend: '{} is already your friend.',
  ownLink: 'This is your own link. Send it to someone else.',
  invitation: '{} invites you to play',
  accept: 'Join',
  dismiss: 'Dismiss',

  /** By a save's or a stat's key: what players call it. */
  keys: {} as { readonly [key: string]: string },
  /** By error code: what to say in place of the error's own message. */
  messages: {} as { readonly [code: string]: string },
};

export type PlayerTexts = Readonly<typeof ENGLISH>;

export function textsOf(site: { readonly texts: Partial<PlayerTexts> | undefined }): PlayerTexts {
  return { ...ENGLISH, ...site.texts };
}

/** The value is set apart, so that a right-to-left name does not reorder the sentence. */
export function fill(text: string, value: string): string {
  return text.replace('{}', () => `\u2068${value}\u2069`);
}
