// One call of the players' HTTP API.

import type { RoomError } from '../client/error';
import type { Site } from '../client/site';

const PATIENCE_MS = 10_000;

/** The failures after which the same call may yet succeed. */
const PASSING = ['unreachable', 'auth-failed', 'saves-unavailable', 'too-fast', 'too-many-guests'];

export interface Credentials {
  readonly token: string;
  readonly jwt: string | null;
}

/** `call` is a path from the players' own. With no body it is a GET. */
export async function post<T>(
  site: Site,
  { token, jwt }: Credentials,
  call: string,
  body: object | null,
  signal = AbortSignal.timeout(PATIENCE_MS),
): Promise<T> {
  let answer: { error?: string; message?: string };
  try {
    if (!site.hasServer) throw new Error('an export has no server');
    const response = await fetch(new URL(`_tickroom/players/${call}`, site.folder), {
      method: body ? 'POST' : 'GET',
      headers: {
        'Content-Type': 'application/json',
        ...(token && { Authorization: `Device ${token}` }),
        ...(jwt && { 'Tickroom-Auth': jwt }),
      },
      body: body && JSON.stringify(body),
      signal,
    });
    answer = await response.json();
    if (response.ok) return answer as T;
    if (typeof answer.error !== 'string') throw new Error(`HTTP status ${response.status}`);
  } catch (cause) {
    throw new site.RoomError('unreachable', 'The server cannot be reached.', { cause });
  }
  throw new site.RoomError(answer.error, answer.message ?? answer.error);
}

export function codeOf(error: unknown): string {
  return (error as RoomError | undefined)?.code ?? '';
}

export function isPassing(error: unknown): boolean {
  return PASSING.includes(codeOf(error));
}

/** How long to wait after this many failures in a row: up to about 30 s, with jitter. */
export function backoffMs(failures: number): number {
  return Math.min(500 * 2 ** failures, 30_000) * (0.75 + Math.random() / 2);
}

/** It ends early if the network comes back. */
export function pause(ms: number): Promise<unknown> {
  const signal = AbortSignal.timeout(ms);
  return new Promise((resolve) => {
    signal.addEventListener('abort', resolve);
    addEventListener('online', resolve, { signal, once: true });
  });
}
