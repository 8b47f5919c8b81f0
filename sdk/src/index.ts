// The package's root: what game.ts, steps.ts and rules.ts import.

export { f } from './author/f';
export { defineGame } from './author/game';
export { rng } from './author/rng';
export { vec } from './author/vec';
export { vec3 } from './author/vec3';

export type { Answer, Ask, Decision, Goal } from './author/ai';
export type { Contact, Hit, Slide } from './author/casts';
export type {
  AnyGame,
  CommandName,
  Declarations,
  EffectName,
  EventName,
  KindName,
  PlayerKindName,
  Point,
  TeamName,
} from './author/declarations';
export type { Entity, ReadonlyEntity, ReadonlySeat, Seat, StepEntity } from './author/entities';
export type { EntityId, Field, Fields, ReadonlyValue, Value } from './author/fields';
export type { Game } from './author/game';
export type { CommandArgs, EventPayload, Input, Rules, Steps } from './author/handlers';
export type { MergeRules } from './author/merging';
export type { OldEntity, OldRoom } from './author/migration';
export type { Rng } from './author/rng';
export type { Phase, Ranking, Result } from './author/rounds';
export type { BotSkill, ChatAudience, ChatRequest, VoteResult } from './author/talk';
export type { Vec } from './author/vec';
export type { Vec3 } from './author/vec3';
export type { Flow, Route } from './author/ways';
export type {
  Audience,
  CommandWorld,
  StepWorld,
  ThingStepWorld,
  ThinkWorld,
  World,
} from './author/world';
