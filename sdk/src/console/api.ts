// Calls on the owner's API. The session's token is in this origin's storage, which no game shares.

const KEY = 'tickroom:console';

export type Query = Record<string, string | number | null | undefined>;

export class ApiError extends Error {
  readonly code: string;

  constructor(code: string, message: string) {
    super(message.replace(/^[a-z]/, (letter) => letter.toUpperCase()));
    this.code = code;
  }
}

export function isSignedIn(): boolean {
  return localStorage.getItem(KEY) !== null;
}

export function withQuery(path: string, query: Query = {}): string {
  const given = Object.entries(query).filter(([, value]) => (value ?? '') !== '');
  return given.length > 0
    ? `${path}?${new URLSearchParams(given.map(([key, value]) => [key, `${value}`]))}`
    : path;
}

export async function call<T>(
  method: 'GET' | 'POST' | 'DELETE',
  path: string,
  body?: object | string,
): Promise<T> {
  const response = await fetch(path, {
    method,
    headers: { authorization: `Bearer ${localStorage.getItem(KEY)}` },
    ...(body !== undefined && { body: typeof body === 'object' ? JSON.stringify(body) : body }),
    credentials: 'omit',
  }).catch(() => undefined);
  const answer = await response?.json().catch(() => undefined);
  if (!response || !answer) throw new ApiError('unreachable', 'The server cannot be reached.');
  if (response.ok) return answer;
  if (response.status === 401 && answer.code === 'bad-token') forget();
  throw new ApiError(answer.code, answer.error);
}

export function get<T>(path: string, query?: Query): Promise<T> {
  return call('GET', withQuery(path, query));
}

export async function signIn(code: string): Promise<void> {
  localStorage.setItem(KEY, (await call<{ token: string }>('POST', '/sign-in', { code })).token);
}

export function forget(): void {
  localStorage.removeItem(KEY);
  dispatchEvent(new Event('hashchange'));
}
