// A room seen as matches: all of it is read from the roster, the round and the match's own fields.

import type { OpenRoom } from '../client/room';
import type { Shapes } from '../runtime/shapes';
import type { MatchPlayer, MatchResult, MatchTeam } from './types';

const STATUSES = {
  lobby: 'waiting',
  countdown: 'countdown',
  live: 'playing',
  over: 'over',
} as const;

interface Fields {
  readonly match: {
    readonly venue: 'open' | 'private' | 'public';
    /** One more than their seat, or zero. */
    readonly leader: number;
    readonly ending: 'none' | 'won' | 'forfeit' | 'draw';
  };
  readonly settings?: object;
}

/** In the order in which they count: one who is out can no longer score. */
const REPORTS = ['score', 'finish', 'eliminated'] as const;
type Report = (typeof REPORTS)[number];

type Seated = MatchPlayer & { readonly index: number; readonly driver: string };

/** Implements `Session`, which has the documentation. */
export class OpenSession {
  readonly room: { leave(): void };

  readonly #room: OpenRoom;
  readonly #shapes: Shapes;
  /** The last report of each sort, with the epoch in which it was sent. */
  readonly #reports = new Map<Report, { round: number; score: number; epoch?: number }>();
  /** Settings that have been sent and not yet answered. */
  #asked: object | undefined;
  #secondsLeft: number | null = 0;

  constructor(room: OpenRoom, shown: { leave(): void }, shapes: Shapes) {
    [this.#room, this.room, this.#shapes] = [room, shown, shapes];
    // So that the clock is known up to its last moment, however seldom the page reads it.
    room.subscribe(() => this.secondsLeft);
    room.subscribe(() => this.#sendReports());
  }

  get #fields(): Fields {
    return this.#room.shared as Fields;
  }

  get status(): (typeof STATUSES)[keyof typeof STATUSES] {
    return STATUSES[this.#room.round.phase];
  }

  get round(): number {
    return this.#room.round.number;
  }

  get secondsLeft(): number | null {
    // While a result is being stored the clock stands where the match ended.
    if (!this.#room.isStoringResults) this.#secondsLeft = this.#room.round.secondsLeft;
    return this.#secondsLeft;
  }

  get players(): MatchPlayer[] {
    return (this.#room.roster as Seated[]).map((seated) => ({
      seat: seated.index,
      name: seated.name,
      team: seated.team,
      score: seated.score,
      eliminated: seated.eliminated,
      finished: seated.finished,
      away: seated.away,
      isBot: seated.driver === 'bot',
      isMe: seated.index === this.#room.seat,
      isLeader: seated.index === this.#fields.match.leader - 1,
    }));
  }

  get me(): MatchPlayer | undefined {
    return this.players.find(({ isMe }) => isMe);
  }

  get leader(): MatchPlayer | null {
    return this.players.find(({ isLeader }) => isLeader) ?? null;
  }

  get opponents(): MatchPlayer[] {
    const own = this.me?.team;
    return this.players.filter(({ isMe, team }) => !isMe && (team === null || team !== own));
  }

  get teams(): MatchTeam[] {
    const everyone = this.players;
    return this.#shapes.teams.map((name) => {
      const players = everyone.filter(({ team }) => team === name);
      return { name, players, score: players.reduce((sum, { score }) => sum + score, 0) };
    });
  }

  get scores(): Record<string, number> {
    const { teams } = this;
    return Object.fromEntries(
      teams.length > 0
        ? teams.map(({ name, score }) => [name, score])
        : this.players.map(({ seat, score }) => [seat, score]),
    );
  }

  get result(): MatchResult | null {
    const [{ results: places }, { ending }] = [this.#room.round, this.#fields.match];
    if (places.length === 0) return null;
    const own = places.find(({ seat }) => seat === this.#room.seat);
    const isDraw = ending === 'draw';
    return {
      outcome: !own ? 'unknown' : own.place > 1 ? 'loss' : isDraw ? 'draw' : 'win',
      forfeit: ending === 'forfeit',
      winners: isDraw ? [] : places.filter(({ place }) => place === 1),
      places,
    };
  }

  get settings(): object {
    return this.#fields.settings ?? {};
  }

  async configure(changes: object): Promise<void> {
    const asked = (this.#asked = { ...(this.#asked ?? this.settings), ...changes });
    try {
      await this.#room.command('$configure', asked);
    } finally {
      if (this.#asked === asked) this.#asked = undefined;
    }
  }

  start(): Promise<void> {
    return this.#room.command('$start');
  }

  eliminated(): void {
    this.#report('eliminated');
  }

  score(total: number): void {
    if (total !== (total | 0)) {
      const given = typeof total === 'string' ? `the string '${total}'` : total;
      throw new TypeError(`a score must be a whole number within 2 billion of zero, not ${given}`);
    }
    this.#report('score', total);
  }

  finish(): void {
    this.#report('finish');
  }

  #report(what: Report, score = 0): void {
    if (!this.#shapes.relay) {
      throw new TypeError('in a game with rules, they set `eliminated`, `finished` and the score');
    }
    const { round } = this;
    const last = this.#reports.get(what);
    if (this.status !== 'playing' || (last?.round === round && last.score === score)) return;
    this.#reports.set(what, { round, score });
    this.#sendReports();
  }

  /** Each goes once in an epoch, and so again after a crash, which may have undone it. */
  #sendReports(): void {
    const { epoch } = this.#room;
    for (const what of REPORTS) {
      const report = this.#reports.get(what);
      if (!report || report.epoch === epoch || report.round !== this.round) continue;
      if (this.status !== 'playing' || this.#room.status !== 'playing') return;
      report.epoch = epoch;
      // One that comes too late to count is no mistake of the page's.
      this.#room
        .command('$report', { round: report.round, what, score: report.score })
        .catch(() => {});
    }
  }
}
