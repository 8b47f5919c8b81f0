// How a guest's saved data joins that of the account that they sign in to.

/**
 * `'account'` and `'guest'` keep that side's value, and `'newer'` the one written last. `'larger'`,
 * `'smaller'` and `'sum'` are for numbers. `'union'` joins arrays, by each item's `id` or else by value.
 */
export type MergeName = 'account' | 'guest' | 'newer' | 'larger' | 'smaller' | 'sum' | 'union';

/** As a method's, its parameters may be given any narrower type: only the author knows a key's. */
type MergeFunction<T> = { merge(account: T, guest: T, key: string): T }['merge'];

/** Rules by key, or by `prefix*`. A function runs in the sandbox, and gives the merged value. */
export interface MergeRules<T = unknown> {
  readonly [keyOrPrefix: string]: MergeName | MergeFunction<T>;
}
