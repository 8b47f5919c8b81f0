// The browser's side of making and using a passkey.

import type { Identity } from './identity';
import type { Me } from './types';
import { textsOf } from './ui/texts';

export type Obstacle = 'needsName' | 'needsHttps' | 'needsOwnTab' | 'needsNewerBrowser';

/** Why passkeys cannot work on this page, if they cannot. */
export function obstacle(): Obstacle | undefined {
  if (/^([\d.]+|\[.*\])$/.test(location.hostname)) return 'needsName';
  if (!isSecureContext) return 'needsHttps';
  if (isInForeignFrame()) return 'needsOwnTab';
  if (!globalThis.PublicKeyCredential?.parseCreationOptionsFromJSON) return 'needsNewerBrowser';
  return undefined;
}

export function addPasskey(identity: Identity, label = deviceLabel()): Promise<Me> {
  return ceremony(identity, 'add', label, (options: PublicKeyCredentialCreationOptionsJSON) => {
    const publicKey = PublicKeyCredential.parseCreationOptionsFromJSON(options);
    return navigator.credentials.create({ publicKey });
  });
}

export function signIn(identity: Identity, label = deviceLabel()): Promise<Me> {
  return ceremony(identity, 'sign-in', label, (options: PublicKeyCredentialRequestOptionsJSON) => {
    const publicKey = PublicKeyCredential.parseRequestOptionsFromJSON(options);
    return navigator.credentials.get({ publicKey });
  });
}

async function ceremony<Options>(
  identity: Identity,
  call: 'add' | 'sign-in',
  label: string,
  ask: (options: Options) => Promise<Credential | null>,
): Promise<Me> {
  const { RoomError } = identity.site;
  const say = textsOf(identity.site);
  const why = obstacle();
  if (why) throw new RoomError('no-passkeys', say[why]);
  const { options } = await identity.call<{ options: Options }>(`passkeys/begin-${call}`);
  let credential: unknown;
  try {
    credential = ((await ask(options)) as PublicKeyCredential).toJSON();
  } catch (cause) {
    const { name, message } = cause as DOMException;
    if (name === 'NotAllowedError') throw new RoomError('cancelled', say.cancelled, { cause });
    if (name === 'InvalidStateError') throw new RoomError('has-passkey', say.hasPasskey, { cause });
    throw new RoomError('no-passkeys', message, { cause });
  }
  return identity.change(`passkeys/${call}`, { credential, label });
}

function isInForeignFrame(): boolean {
  try {
    return top!.location.origin !== location.origin;
  } catch {
    return true;
  }
}

/** Such as "Firefox, Windows". Each list has first the names that the later ones imitate. */
function deviceLabel(): string {
  const first = (...names: string[]): string | undefined =>
    names.find((name) => navigator.userAgent.includes(name));
  const browser = first('Edg', 'Firefox', 'Chrome', 'Safari')?.replace('Edg', 'Edge');
  const system = first('iPhone', 'iPad', 'Android', 'Windows', 'Mac', 'Linux');
  return [browser, system].filter(Boolean).join(', ');
}
