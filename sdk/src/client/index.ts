// `tickroom/client`: what a view imports.

export * from './common';
export { createParty, createPrivate, joinPrivate, matchmake } from '../match/index';
export { connect } from '../relay/connect';
export type {
  Match,
  MatchOptions,
  MatchPlayer,
  MatchResult,
  MatchStatus,
  MatchTeam,
  Party,
  PrivateMatch,
  Session as MatchSession,
} from '../match/types';
export type {
  ConnectOptions,
  RelayObject,
  RelayPlayer,
  RelayRoom,
  RelayTypes,
} from '../relay/types';
