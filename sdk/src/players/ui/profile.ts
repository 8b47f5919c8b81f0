// The "Keep my progress" sheet.

import type { Site } from '../../client/site';
import { obstacle } from '../passkeys';
import type { Me, Player, Saves } from '../types';
import { hint, make, row, section } from './dom';
import type { Child } from './dom';
import { conflictsSection, mergeSection } from './merge';
import { Sheet } from './sheet';
import { fill, textsOf } from './texts';
import type { PlayerTexts } from './texts';

export async function showProfile(
  site: Site,
  player: Player,
  saves: Saves,
  toJoin: boolean,
): Promise<Me | null> {
  const { room } = site;
  const wasInRoom = room !== undefined && room.status !== 'closed';
  const profile = new Profile(site, player, saves, toJoin);
  await profile.sheet.closed;
  if (profile.wantsSite) {
    await site.signIn?.();
    return player.get();
  }
  // Signing out has left the room, and the page would be dead without it.
  const hasLeft = room?.status === 'closed' && (!room.reason || room.reason.code === 'signed-out');
  if (wasInRoom && hasLeft) room.rejoin();
  return profile.me;
}

class Profile {
  readonly sheet: Sheet;
  me: Me | null = null;
  /** The player has chosen the site's own sign-in, whose form the modal sheet would cover. */
  wantsSite = false;

  readonly #texts: PlayerTexts;
  readonly #hasSiteSignIn: boolean;
  readonly #player: Player;
  readonly #saves: Saves;
  readonly #toJoin: boolean;
  /** The player has signed out, or been deleted. */
  #hasEnded = false;
  #isDeleting = false;
  #hasSignedIn = false;

  constructor(site: Site, player: Player, saves: Saves, toJoin: boolean) {
    const texts = (this.#texts = textsOf(site));
    this.#hasSiteSignIn = site.signIn !== undefined;
    this.#player = player;
    this.#saves = saves;
    this.#toJoin = toJoin;
    this.sheet = Sheet.open(texts, texts.keepProgress, () => this.#view());
  }

  async #view(): Promise<Child[]> {
    const [sheet, texts] = [this.sheet, this.#texts];
    if (this.#hasEnded) return [sheet.button(texts.playOn, () => sheet.close(), 'main')];
    if (this.#isDeleting) return this.#confirmation();

    const me = (this.me = await this.#player.get());
    sheet.title.textContent = me.account ? texts.account : texts.keepProgress;
    const [conflicts, account, offersPasskeys] = await Promise.all([
      this.#saves.conflicts(),
      me.account === 'passkey' ? this.#account() : [],
      me.account === null && this.#player.canAddPasskey(),
    ]);
    const tellsOfMerge = this.#hasSignedIn || me.conflicts > 0 || me.account === 'site';
    return [
      me.account && this.#toJoin && sheet.button(texts.join, () => sheet.close(), 'main'),
      tellsOfMerge && me.merge && mergeSection(texts, me.merge),
      conflicts.length > 0 && conflictsSection(sheet, texts, conflicts),
      this.#nameForm(me),
      me.account === null && (this.#hasSiteSignIn || !offersPasskeys) && this.#siteOffer(),
      offersPasskeys && this.#offer(),
      me.account === 'site' && hint(texts.siteIntro),
      ...account,
      this.#footer(me),
    ];
  }

  #nameForm({ name }: Me): HTMLElement {
    const texts = this.#texts;
    const input = make('input', {
      id: 'name',
      value: name,
      dir: 'auto',
      spellcheck: false,
      autocomplete: 'off',
    });
    const rename = async (): Promise<string> => {
      input.ariaInvalid = 'true';
      this.me = await this.#player.rename(input.value);
      return texts.renamed;
    };
    const onsubmit = (event: Event): void => {
      event.preventDefault();
      void this.sheet.run(rename);
    };
    const label = make('label', { htmlFor: 'name' }, texts.name);
    return make(
      'form',
      { className: 'field', onsubmit },
      label,
      input,
      make('button', {}, texts.rename),
    );
  }

  #siteOffer(): HTMLElement {
    const texts = this.#texts;
    const choose = (): void => {
      this.wantsSite = true;
      this.sheet.close();
    };
    const button = this.#hasSiteSignIn && this.sheet.button(texts.siteSignIn, choose, 'main');
    return make('section', {}, hint(texts.siteGuestIntro), button);
  }

  #offer(): HTMLElement {
    const [sheet, texts] = [this.sheet, this.#texts];
    const why = obstacle();
    const intro = hint(texts.guestIntro);
    if (why) return make('section', {}, intro, make('p', { className: 'warning' }, texts[why]));
    const signIn = async (): Promise<string> => {
      this.me = await this.#player.signIn();
      this.#hasSignedIn = true;
      return fill(texts.signedIn, this.me.name);
    };
    return make(
      'section',
      {},
      intro,
      sheet.button(texts.createPasskey, () => this.#addPasskey(), 'main'),
      sheet.button(texts.signIn, signIn),
      hint(texts.signInHint),
    );
  }

  async #addPasskey(): Promise<string> {
    this.me = await this.#player.addPasskey();
    return this.#texts.created;
  }

  async #account(): Promise<Child[]> {
    const [sheet, texts, player] = [this.sheet, this.#texts, this.#player];
    const [passkeys, sessions] = await Promise.all([player.passkeys(), player.sessions()]);
    const since = (time: number): string =>
      fill(texts.since, new Date(time).toLocaleDateString(undefined, { dateStyle: 'medium' }));
    const keys = passkeys.map(({ id, label, createdAt }) => {
      const remove =
        passkeys.length > 1 && sheet.button(texts.remove, () => player.removePasskey(id));
      return row(label || texts.passkey, since(createdAt), remove);
    });
    const signOut = (): Promise<string> => this.#end(player.signOut(), texts.signedOut);
    const devices = sessions.map(({ id, label, createdAt, current }) => {
      const button = sheet.button(texts.signOut, current ? signOut : () => player.revoke(id));
      return row(current ? texts.thisDevice : label || texts.device, since(createdAt), button);
    });
    const why = obstacle();
    return [
      section(
        texts.passkeys,
        make('ul', {}, ...keys),
        why ? hint(texts[why]) : sheet.button(texts.addPasskey, () => this.#addPasskey()),
      ),
      section(
        texts.devices,
        make('ul', {}, ...devices),
        sessions.length > 2 && sheet.button(texts.signOutOthers, () => player.revoke('others')),
      ),
    ];
  }

  #footer(me: Me): HTMLElement {
    const [sheet, texts] = [this.sheet, this.#texts];
    const download = async (): Promise<void> => {
      const data = JSON.stringify(await this.#player.export(), null, 2);
      const href = URL.createObjectURL(new Blob([data], { type: 'application/json' }));
      make('a', { href, download: `player-${me.id}.json` }).click();
      void sheet.closed.then(() => URL.revokeObjectURL(href));
    };
    return make(
      'footer',
      {},
      sheet.button(texts.export, download, 'quiet'),
      sheet.button(texts.delete, () => void (this.#isDeleting = true), 'quiet'),
    );
  }

  #confirmation(): Child[] {
    const [sheet, texts] = [this.sheet, this.#texts];
    sheet.title.textContent = `${texts.delete}?`;
    return [
      make('p', { role: 'alert' }, texts.deleteWarning),
      make(
        'section',
        {},
        sheet.button(
          texts.deleteForGood,
          () => this.#end(this.#player.delete(), texts.deleted),
          'danger',
        ),
        // Last, where a second tap on the button that led here would land.
        sheet.button(texts.cancel, () => void (this.#isDeleting = false)),
      ),
    ];
  }

  async #end(ending: Promise<void>, news: string): Promise<string> {
    await ending;
    this.#hasEnded = true;
    this.me = null;
    this.sheet.title.textContent = this.#texts.account;
    return news;
  }
}
