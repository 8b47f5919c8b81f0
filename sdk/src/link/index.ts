// `tickroom/client` as an export has it.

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
