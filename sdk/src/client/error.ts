// The one error type that a view is given.

/** Why a room could not be opened, why it closed, or why a command failed. */
export class RoomError extends Error {
  override readonly name = 'RoomError';
  /** For programs, such as `'room-full'` or `'refused'`. `message` is for people. */
  readonly code: string;

  constructor(code: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}
