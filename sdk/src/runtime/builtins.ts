// Everything that lowered code calls. The compiler refers to the export `name` as `$$name`.

export { log, random as mathRandom } from './link';
export { delegate, depth, exhausted, resume, stopped, suspend, tooDeep, units } from './meter';
export * from './builtins/bulk';
export * from './builtins/errors';
export * from './builtins/math';
export * from './builtins/methods';
export * from './builtins/module-state';
