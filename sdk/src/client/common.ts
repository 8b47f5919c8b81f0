// The part of `tickroom/client` that every game has.

export { RoomError } from './error';
export { boards, friends, player, replays, saves } from './lazy';
export type { OverlayTexts } from './notices';
export { openRoom } from './open';
export { configure } from './site';
export type {
  Auth,
  OpenOptions,
  Room,
  RoomStats,
  RoomStatus,
  RosterEntry,
  Settings,
  ViewEffect,
  ViewEntity,
  ViewInput,
  ViewRound,
} from './types';
export type { Link, LinkOptions, LinkTexts, LinkTrouble, Route } from '../link/types';
export type { TalkTexts } from '../talk/texts';
export type { AskButton, Chat, ChatMessage, Vote, VoteQuestion } from '../talk/types';
export type { ViewMap } from './map';
export type {
  Choice,
  Conflict,
  Friend,
  Invite,
  Me,
  Merge,
  Passkey,
  Records,
  Save,
  SaveList,
  Session,
  WriteOptions,
  Written,
} from '../players/types';
export type { PlayerTexts } from '../players/ui/texts';
export type { ReplayTexts } from '../replays/ui/texts';
export type {
  BoardEntry,
  BoardPage,
  Playback,
  ReplayInfo,
  Run,
  SoloOptions,
  SoloRoom,
  Ticket,
  Verdict,
} from '../replays/types';
