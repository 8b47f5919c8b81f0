// For the `memory` workload: `arena`, with a handler that only the interpreter can run.
export { game } from '../arena/game';
