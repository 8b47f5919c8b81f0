// `tickroom/client` as an export has it.

import { siteFor } from '../client/site';

siteFor().hasServer = false;

export {
  RoomError,
  boards,
  configure,
  connect,
  createParty,
  createPrivate,
  friends,
  joinPrivate,
  matchmake,
  player,
  replays,
  saves,
} from '../client/lean';
export { openRoom } from './open';
