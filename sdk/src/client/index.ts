// `tickroom/client`: what a view imports.

export { RoomError } from './error';
export type { OverlayTexts } from './notices';
export { openRoom } from './open';
export type {
  OpenOptions,
  Room,
  RoomStats,
  RoomStatus,
  RosterEntry,
  ViewEffect,
  ViewEntity,
  ViewInput,
  ViewRound,
} from './types';
export type { ViewMap } from './map';
