// The one error type that a view is given.

/** Why a room could not be opened, why it closed, or why a command failed. */
export class RoomError extends Error {
  override readonly name = 'RoomError';
  /** For programs, such as `'room-full'` or `'refused'`. `message` is for people. */
  readonly code: string;
  /** How long the server has asked the page to wait before it tries again, if it has. */
  readonly retryMs: number | undefined;

  constructor(code: string, message: string, options?: ErrorOptions & { retryMs?: number }) {
    super(message, options);
    this.code = code;
    this.retryMs = options?.retryMs;
  }
}
