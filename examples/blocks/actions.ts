// What the `act` pulse can say.

export const ACT = { left: 0, right: 1, down: 2, turn: 3, turnBack: 4, drop: 5, hold: 6 };
export type Action = keyof typeof ACT;
