// `openRoom` in an export, where the page's address is the room.

import { compile, importFrom } from '../client/build';
import { RoomError } from '../client/error';
import { enter } from '../client/open';
import type { Loaded } from '../client/open';
import type { OpenRoom } from '../client/room';
import { siteFor } from '../client/site';
import type { OpenOptions } from '../client/types';
import { hostsVoice, startEngine } from '../client/wasm';
import type { GameModule } from '../client/wasm';
import type { RulesModule } from '../replays/engine';
import { install, takeUpdate } from './install';
import { ENGLISH, showButton, showSheet } from './invite';
import { keepCheckpoint, takeCheckpoint } from './keepsake';
import { Node } from './node';
import type { LinkEngine } from './node';
import type { Whereabouts } from './rendezvous';
import { invitationWith, secretInAddress, takeSecret } from './secret';
import type { Link, LinkOptions } from './types';

/** Long enough for a host's last checkpoint, or a hello that names another build, to leave. */
const LAST_WORDS_MS = 1000;

export async function openRoom(options: OpenOptions = {}): Promise<OpenRoom> {
  const life = new AbortController();
  try {
    return await enter(options, { load: (folder) => load(folder, options.link ?? {}, life) });
  } catch (error) {
    setTimeout(() => life.abort(), LAST_WORDS_MS);
    throw error;
  } finally {
    install(siteFor().folder);
  }
}

async function load(folder: URL, options: LinkOptions, life: AbortController): Promise<Loaded> {
  const { signal } = life;
  const { secret, isFresh } = takeSecret(folder);
  // Following another link to this same page loads nothing by itself.
  addEventListener(
    'hashchange',
    () => ![secret, null].includes(secretInAddress()) && location.reload(),
    { signal },
  );

  const [game, rules, whereabouts, module] = await Promise.all([
    importFrom<GameModule>(folder, 'game.js').then(async (kept) => {
      await takeUpdate(folder, kept.build);
      return kept;
    }),
    importFrom<RulesModule>(folder, 'rules.js'),
    importFrom<{ default: Whereabouts }>(folder, 'link.js'),
    compile(new URL('_tickroom/link.wasm', folder)),
  ]).catch((cause) => {
    throw new RoomError('unreachable', `No game could be loaded from ${folder.href}.`, { cause });
  });
  const voice = hostsVoice(() => whole.exports);
  const engine = await startEngine(module, { ...game, program: rules.program }, voice);
  const whole = engine as unknown as LinkEngine;
  const [{ build }, room] = [game, game.build + secret];
  const checkpoint = takeCheckpoint(folder, room);
  const node = new Node(
    whole,
    { secret, isFresh, build, schema: rules.schema, checkpoint },
    signal,
  );
  addEventListener('pagehide', () => keepCheckpoint(folder, room, node.checkpoint()), { signal });
  void node.mesh?.attend(folder, whereabouts.default, signal);
  await node.ready;

  const texts = { ...ENGLISH, ...options.texts };
  const link = linkOf(node, invitationWith(secret), () => showSheet(link, texts, whole));
  if (options.button !== false) showButton(link, texts, signal);
  // Someone who has followed a link would otherwise wait for friends who cannot come.
  if (!isFresh && link.trouble === 'insecure') link.showInvite();
  const stop = (): void => {
    node.leave();
    setTimeout(() => life.abort(), LAST_WORDS_MS);
  };
  return { game, engine, exchange: { link, dial: () => node.dial(), stop } };
}

function linkOf(node: Node, url: string, showInvite: () => void): Link {
  const { mesh } = node;
  return {
    url,
    showInvite,
    get isHost() {
      return node.host === node.name;
    },
    get route() {
      return mesh?.peers.get(node.host ?? '')?.route ?? null;
    },
    get trouble() {
      if (!mesh) return 'insecure';
      return mesh.rendezvous.isUp === false ? 'offline' : mesh.hasMetStranger ? 'otherBuild' : null;
    },
  };
}
