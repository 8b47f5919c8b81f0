// Everything that lowered code calls, and the variables that the native compiler keeps for itself.
// The compiler refers to the export `name` as `$$name`.

export { cursor, log, random as mathRandom } from './link';
export {
  delegate,
  depth,
  exhausted,
  resume,
  stopped,
  suspend,
  tick,
  tooDeep,
  units,
} from './meter';
export * from './builtins/bulk';
export * from './builtins/errors';
export * from './builtins/math';
export * from './builtins/methods';
export * from './builtins/module-state';
