// `player`: the name, the account and the records.

import type { Identity } from './identity';
import { addPasskey, signIn } from './passkeys';
import type { CloudSaves } from './saves';
import type { Passkey, Player, Session } from './types';
import { showProfile } from './ui/profile';

export function makePlayer(identity: Identity, saves: CloudSaves): Player {
  /** Queued writes go first, so that a merge, an export or a last look at the account has them. */
  async function afterSaving<T>(act: () => Promise<T>): Promise<T> {
    await saves.flush();
    return act();
  }

  async function end(call: 'sign-out' | 'delete'): Promise<void> {
    await identity.refresh();
    const [caller, me] = await identity.identify();
    const { room } = identity.site;
    const leaves = call === 'sign-out' && me.account === 'passkey';
    // The call may overtake the leave on the socket, which it cuts. So it gives up the seat too.
    const isSeated = leaves && room?.status === 'playing' && room.seat !== null;
    if (leaves) room?.leave();
    await identity.callAs(caller, call, isSeated ? { leave: room.id } : {});
    identity.site.room?.leave();
    if (call === 'delete') for (const entry of saves.outbox.of(me.id)) saves.outbox.remove(entry);
    identity.forget(caller);
    identity.update();
  }

  const player: Player = {
    get: () => identity.get(),
    subscribe: (listener) => identity.subscribe(listener),
    rename: (name) => identity.change('rename', { name }),
    records: () => identity.call('records'),
    canAddPasskey: async () => (await identity.call<{ canAdd: boolean }>('passkeys/list')).canAdd,
    addPasskey: (label) => addPasskey(identity, label),
    signIn: (label) => afterSaving(() => signIn(identity, label)),
    passkeys: async () => (await identity.call<{ passkeys: Passkey[] }>('passkeys/list')).passkeys,
    removePasskey: async (id) => void (await identity.call('passkeys/remove', { id })),
    sessions: async () => (await identity.call<{ sessions: Session[] }>('sessions/list')).sessions,
    async revoke(id) {
      await identity.call('sessions/revoke', id === 'others' ? { others: true } : { id });
    },
    signOut: () => afterSaving(() => end('sign-out')),
    export: () => afterSaving(() => identity.call('export')),
    delete: () => end('delete'),
    keepProgress: (options) => showProfile(identity.site, player, saves, options?.toJoin ?? false),
  };
  return player;
}
