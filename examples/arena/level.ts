// Turns `room.map` into meshes, so that what is drawn is what the host collides with.

import * as THREE from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import { glow, matte } from './models';
import type { ArenaRoom } from './page';
import { hasGpu, scene } from './stage';

type ArenaMap = ArenaRoom['map'];
type Box = ArenaMap['boxes'][number];
type Prism = ArenaMap['polygons'][number];

const PAINT = {
  floor: '#e6e0d8',
  wall: '#ff8c6b',
  base: '#6f8be0',
  deck: '#b4c6f0',
  crate: '#ffcb45',
  rail: '#45bcc4',
};
const CREAM = new THREE.Color('#fff0c0');

export function buildLevel({ boxes, polygons, polylines, spheres, zones }: ArenaMap): void {
  const solids = [
    ...boxes.flatMap((shape) => {
      const isCube = shape.size.x === shape.size.y && shape.size.y === shape.size.z;
      return trimmed(shape, isCube ? PAINT.crate : PAINT.wall);
    }),
    ...polylines.flatMap(segments).flatMap((shape) => trimmed(shape, PAINT.rail)),
    ...polygons.map((shape) =>
      paint(prism(shape), PAINT.base, shape.top > 0 ? PAINT.deck : PAINT.floor),
    ),
  ];
  const tiled = new THREE.MeshLambertMaterial({ vertexColors: true, map: tiles() });
  const level = new THREE.Mesh(mergeGeometries(solids), tiled);
  level.castShadow = level.receiveShadow = true;
  scene.add(level, ...polygons.map(band), ...spheres.map(beacon), ...zones.pad.boxes.map(pad));
}

/** A box with a pale cap, which makes its edges easy to read. */
function trimmed(shape: Box, color: string): THREE.BufferGeometry[] {
  const { x, y, z } = shape.size;
  const cap = box({ ...shape, size: { x: x + 0.08, y: 0.12, z: z + 0.08 } }, y / 2 - 0.05);
  return [paint(box(shape), color), paint(cap, new THREE.Color(color).lerp(CREAM, 0.35))];
}

function box({ at, size, rotation }: Box, lift = 0): THREE.BufferGeometry {
  const turn = new THREE.Euler(rotation.x, rotation.y, rotation.z);
  return tile(new THREE.BoxGeometry(size.x, size.y, size.z).toNonIndexed(), size)
    .translate(0, lift, 0)
    .applyQuaternion(new THREE.Quaternion().setFromEuler(turn))
    .translate(at.x, at.y, at.z);
}

/** Stretches each face's texture so that it holds a whole number of panels. */
function tile(cube: THREE.BufferGeometry, { x, y, z }: THREE.Vector3Like): THREE.BufferGeometry {
  const { uv, normal } = cube.attributes;
  const count = (metres: number) => Math.ceil(metres / 2.5) * 2;
  for (let i = 0; i < uv.count; i++) {
    const [width, height] = [normal.getX(i) ? z : x, normal.getY(i) ? z : y];
    uv.setXY(i, uv.getX(i) * count(width), uv.getY(i) * count(height));
  }
  return cube;
}

function prism({ points, bottom, top }: Prism): THREE.BufferGeometry {
  const outline = new THREE.Shape(points.map(({ x, z }) => new THREE.Vector2(x, -z)));
  const solid = new THREE.ExtrudeGeometry(outline, { depth: top - bottom, bevelEnabled: false });
  return solid.rotateX(-Math.PI / 2).translate(0, bottom, 0);
}

/** A strip of light round the top of a prism. */
function band({ points, top }: Prism): THREE.Mesh {
  const strips = segments({
    points: [...points, points[0]],
    radius: 0.04,
    bottom: top - 0.4,
    top: top - 0.25,
  });
  return new THREE.Mesh(mergeGeometries(strips.map((strip) => box(strip))), glow('#8ffff4'));
}

function segments({ points, radius, bottom, top }: ArenaMap['polylines'][number]): Box[] {
  return points.slice(1).map((to, i) => {
    const [x, z] = [to.x - points[i].x, to.z - points[i].z];
    return {
      at: { x: to.x - x / 2, y: (bottom + top) / 2, z: to.z - z / 2 },
      size: { x: 2 * radius, y: top - bottom, z: Math.hypot(x, z) + radius * 0.8 },
      rotation: { x: 0, y: Math.atan2(x, z), z: 0 },
    };
  });
}

/** Walls darken towards the floor, which stands in for ambient occlusion. */
function paint(
  solid: THREE.BufferGeometry,
  sides: THREE.ColorRepresentation,
  top = sides,
): THREE.BufferGeometry {
  const { position, normal } = solid.attributes;
  const colors: number[] = [];
  for (let i = 0; i < position.count; i++) {
    const shade = position.getY(i) > 0.01 ? 1 : 0.7;
    const upward = normal.getY(i) > 0.5;
    colors.push(...(upward ? new THREE.Color(top) : new THREE.Color(sides).multiplyScalar(shade)));
  }
  return solid.setAttribute('color', new THREE.Float32BufferAttribute(colors, 3));
}

/** Two by two panels of 2 m, with seams and rivets. */
function tiles(): THREE.Texture {
  const pen = new OffscreenCanvas(512, 512).getContext('2d')!;
  pen.fillStyle = '#cfc8cc';
  pen.fillRect(0, 0, 512, 512);
  for (const x of [0, 256]) {
    for (const y of [0, 256]) {
      pen.fillStyle = x === y ? '#ffffff' : '#f5f2f3';
      pen.fillRect(x + 2, y + 2, 252, 252);
      pen.fillStyle = '#ddd7da';
      for (const dx of [16, 234]) for (const dy of [16, 234]) pen.fillRect(x + dx, y + dy, 6, 6);
    }
  }
  const texture = new THREE.CanvasTexture(pen.canvas);
  texture.wrapS = texture.wrapT = THREE.RepeatWrapping;
  texture.repeat.setScalar(1 / 4);
  texture.anisotropy = hasGpu ? 8 : 1;
  texture.colorSpace = THREE.SRGBColorSpace;
  return texture;
}

function beacon({ at, radius }: ArenaMap['spheres'][number]): THREE.Mesh {
  const crystal = new THREE.MeshLambertMaterial({
    color: '#1cb',
    emissive: '#088',
    flatShading: true,
  });
  const core = new THREE.Mesh(new THREE.IcosahedronGeometry(radius, 1), crystal);
  const ring = new THREE.Mesh(new THREE.TorusGeometry(radius * 1.6, 0.06, 4, 32), glow('#ffffff'));
  core.position.copy(at);
  core.onBeforeRender = () => core.rotation.set(0, performance.now() / 1500, 0);
  ring.rotation.x = 1.2;
  return core.add(ring);
}

/** A plate, with rings that rise from it. */
function pad({ at, size }: Box): THREE.Mesh {
  const radius = size.x / 2;
  const plate = new THREE.Mesh(
    new THREE.CylinderGeometry(radius * 1.2, radius * 1.3, 0.1),
    matte('#2b3050'),
  );
  plate.position.set(at.x, at.y - size.y / 2, at.z);
  const hoop = new THREE.TorusGeometry(radius, 0.05, 4, 24).rotateX(Math.PI / 2);
  for (const phase of [0, 0.25, 0.5, 0.75]) {
    const ring = new THREE.Mesh(hoop, glow('#3dffb0'));
    ring.onBeforeRender = () => {
      const rise = (performance.now() / 1600 + phase) % 1;
      ring.position.y = 0.06 + 3 * rise ** 2;
      ring.scale.setScalar(1 - rise ** 2);
    };
    plate.add(ring);
  }
  return plate;
}
