// Throwing and catching. Rules cannot catch a stop, nor read a JavaScript engine's own words.

import { COST, charge, forfeit, stopped } from '../meter';

/** Errors from a `throw` in the rules or the runtime. Any other is the engine's. */
const raised = new WeakSet<object>();

/** The engine's error for each stand-in that rules were given, so that a rethrow reports it. */
const originals = new WeakMap<object, unknown>();

/** Carries a thrown value that is no error, and so would have no stack to name its line. */
class Carrier extends Error {
  constructor(readonly value: unknown) {
    super(typeof value === 'string' ? value : 'a value that is not an Error was thrown');
  }
}

const ERROR_TYPES = [TypeError, RangeError, SyntaxError, ReferenceError, URIError];

/** The operand of every `throw`. */
export function raise(thrown: unknown): unknown {
  const error = thrown instanceof Error ? thrown : new Carrier(thrown);
  if (originals.has(error)) return originals.get(error);
  raised.add(error);
  return error;
}

/** Throws again what rules may not intercept: a stop, or the engine reaching a limit of its own. */
export function passOn(thrown: unknown): void {
  if (!stopped && isEngineLimit(thrown)) forfeit();
  if (stopped) throw thrown;
}

/** The value that a `catch` clause receives. */
export function caught(thrown: unknown): unknown {
  passOn(thrown);
  charge(COST.caught);
  if (thrown instanceof Carrier) return thrown.value;
  if (!(thrown instanceof Error) || raised.has(thrown)) return thrown;
  const Type = ERROR_TYPES.find((type) => thrown instanceof type) ?? Error;
  const standIn = new Type('invalid operation');
  originals.set(standIn, thrown);
  return standIn;
}

/** The object of every `.stack`, which is also a fair name for a field. */
export function withoutStack(owner: unknown): unknown {
  return owner instanceof Error ? { stack: '' } : owner;
}

function isEngineLimit(thrown: unknown): boolean {
  // QuickJS throws null when it has no memory left for an error.
  if (thrown === null) return true;
  if (!(thrown instanceof Error) || raised.has(thrown)) return false;
  return thrown.name === 'InternalError' || thrown.message.startsWith('Maximum call stack');
}
