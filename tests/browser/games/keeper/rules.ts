import { game } from './game';

export default game.rules({ join: () => ({ kind: 'pawn', at: { x: 0, y: 0 } }) });
