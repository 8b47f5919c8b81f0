import { openRoom } from 'tickroom/client';
import type { game } from './game';

await openRoom<typeof game>();
document.body.append('Walking');
