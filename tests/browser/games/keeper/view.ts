import { configure, friends, openRoom, player, saves } from 'tickroom/client';

Object.assign(globalThis, { configure, friends, openRoom, player, saves });
if (new URLSearchParams(location.search).has('room')) openRoom().catch(() => {});
