// What the API answers, as `/openapi.json` describes it.

export interface Game {
  readonly game: string;
  readonly build: string | null;
  readonly rooms: number;
  readonly players: number;
  readonly watchers: number;
  readonly boards: readonly string[];
  readonly takesAgents: boolean;
  readonly host: string | null;
  readonly port: number;
  readonly path: string;
  readonly secure: boolean;
  readonly url: string | null;
}

export interface RoomSummary {
  readonly name: string;
  readonly status: string;
  readonly persistent: boolean;
  readonly players: number;
  readonly watchers: number;
  readonly savedBytes: number;
  readonly tick: number | null;
  readonly phase: string | null;
  readonly round: number | null;
  readonly tickMs: number | null;
}

export interface Second {
  readonly secondsAgo: number;
  readonly tickMs: number;
  readonly worstMs: number;
  readonly players: number;
  readonly sentBytes: number;
  readonly receivedBytes: number;
}

export interface RoomError {
  readonly room: string;
  readonly handler: string;
  readonly text: string;
  readonly count: number;
  readonly at: number;
}

export interface Seat {
  readonly seat: number | null;
  readonly name: string;
  readonly driver: string;
  readonly away: boolean;
  readonly player: string | null;
  readonly pass: number | null;
}

export interface Player {
  readonly player: string;
  readonly name: string;
  readonly hasAccount: boolean;
  readonly room: string | null;
  readonly muted: boolean;
  readonly banned: boolean;
}

export interface RoomDetail {
  readonly room: RoomSummary;
  readonly seconds: readonly Second[];
  readonly handlers: readonly { handler: string; unitsPerTick: number; share: number }[];
  readonly errors: readonly RoomError[];
  readonly seats: readonly Seat[];
  readonly people: readonly Player[];
  readonly chat: readonly { seat: number | null; name: string; to: string; text: string }[];
}

export interface RoomState {
  readonly tick: number;
  readonly kinds: readonly { kind: string; count: number }[];
  readonly entities: readonly Record<string, unknown>[];
  readonly dots: readonly (readonly [kind: number, x: number, y: number])[];
}

export interface Sanction {
  readonly player: string;
  readonly name: string;
  readonly room: string | null;
  readonly until: number | null;
  readonly reason: string;
}
