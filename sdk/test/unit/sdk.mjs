// The SDK's root, as `npm test` has just compiled it (see tsconfig.json here).

export { defineGame, f, rng, vec, vec3 } from '../../../target/sdk/src/index.js';
