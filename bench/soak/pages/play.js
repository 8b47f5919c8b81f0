// How each of the soak's pages plays, and what it tells the soak through `tell`.

const MOVE_MS = 400;

/** Gives a listener that tells of each reason for which the room is cut off. */
export function reasonTeller(room) {
  let told = null;
  return () => {
    const code = room.reason?.code ?? null;
    if (code !== null && code !== told) tell({ reason: code });
    told = code;
  };
}

export function tellResult(room, round, places) {
  const mine = places.find(({ seat }) => seat === room.seat);
  if (mine) tell({ result: { room: room.id, round, place: mine.place, score: mine.score } });
}

/** Steers and sends a command now and then, one at a time, until the room closes. */
export async function play(room) {
  room.subscribe(reasonTeller(room));
  while (room.status !== 'closed') {
    if (room.me) room.input({ x: Math.random() * 2 - 1, y: Math.random() * 2 - 1 });
    tell({ move: 'sent' });
    await room.command('move').catch(({ code }) => tell({ move: 'rejected', code }));
    await new Promise((resolve) => setTimeout(resolve, MOVE_MS));
  }
}

/** What must be the same after a restart or a deploy. `mark` is drawn when a seat is taken. */
export function describe(room) {
  const { mark, moves } = room.roster.find(({ index }) => index === room.seat) ?? {};
  const { rules, [`token${schema}`]: token } = room.shared;
  return { status: room.status, room: room.id, seat: room.seat, mark, moves, rules, token, schema };
}
