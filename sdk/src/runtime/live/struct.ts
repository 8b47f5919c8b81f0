// The live object of a struct.

import { waived } from '../link';
import type { Shape, StructShape } from '../shapes';
import { load, store } from './fields';
import { Live, fixedShape, isContainer, ordinaryProperty, setTraps } from './live';
import type { Trapping } from './live';
import { releasePart } from './moves';
import { copy } from './place';
import type { Place } from './place';

export class LiveStruct extends Live<StructShape> {
  private readonly target: Record<string, unknown> = {};
  private readonly handler = { __proto__: structTraps, live: this };
  readonly handle: object = new Proxy(this.target, this.handler as ProxyHandler<object>);

  member(key: string | symbol): Shape | undefined {
    for (const member of this.shape.fields) if (member.key === key) return member;
    return undefined;
  }

  locate(key: string): [Shape, Place] {
    return [this.member(key)!, this.place];
  }

  detach(): void {
    const { target, place } = this;
    for (const member of this.shape.fields) {
      target[member.key] = isContainer(member)
        ? (releasePart(member, place) ?? copy(member, place))
        : load(member, place);
    }
    setTraps(this.handler, null);
  }

  attach(): void {
    for (const key of Object.keys(this.target)) delete this.target[key];
    setTraps(this.handler, structTraps);
  }
}

const structTraps: ProxyHandler<object> & ThisType<Trapping<LiveStruct>> = {
  ...fixedShape,
  get(target, key) {
    const member = this.live.member(key);
    return member ? load(member, this.live.place) : Reflect.get(target, key);
  },
  set(_, key, value) {
    const member = this.live.member(key);
    if (!member) {
      throw new TypeError(`there is no field '${String(key)}' here; declare it in game.ts`);
    }
    store(member, this.live.place, value);
    return true;
  },
  has(target, key) {
    return this.live.member(key) !== undefined || key in target;
  },
  ownKeys() {
    return this.live.shape.fields.map((member) => member.key);
  },
  getOwnPropertyDescriptor(_, key) {
    const member = this.live.member(key);
    return member && ordinaryProperty(waived(() => load(member, this.live.place)));
  },
};
