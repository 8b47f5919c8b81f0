// Scenery that nothing collides with: the sky, its clouds and the islands that float in it.

import * as THREE from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import { rng } from 'tickroom';
import { scene } from './stage';

const HAZE = new THREE.Color('#ffe3c4');
const ZENITH = new THREE.Color('#2b8cf0');
const DEPTHS = new THREE.Color('#8f9cf0');

export function buildSky(): void {
  const random = rng(3);
  const [clouds, rocks, lawns, trees]: THREE.BufferGeometry[][] = [[], [], [], []];

  /** Somewhere on a spiral round the arena, which spreads things evenly. */
  function afar(index: number, nearest: number, lowest: number, highest: number): THREE.Vector3 {
    const height = THREE.MathUtils.lerp(lowest, highest, random.next());
    return new THREE.Vector3().setFromCylindricalCoords(
      nearest * (1 + random.next()),
      index * 2.4,
      height,
    );
  }

  for (let cloud = 0; cloud < 20; cloud++) {
    const { x, y, z } = cloud % 3 ? afar(cloud, 90, -40, -15) : afar(cloud, 130, 25, 60);
    for (const [i, size] of [6, 10, 13, 7].entries()) {
      const puff = new THREE.IcosahedronGeometry(size, 1).scale(1, 0.55, 1);
      clouds.push(
        puff
          .translate(i * 10, 0, 0)
          .rotateY(cloud * 2.4)
          .translate(x, y, z),
      );
    }
  }

  for (let island = 0; island < 9; island++) {
    const { x, y, z } = afar(island + 0.5, 75, 4, 24);
    const radius = 5 + 6 * random.next();
    rocks.push(
      new THREE.CylinderGeometry(radius, 1, radius * 1.2, 7).translate(x, y - radius * 0.6, z),
    );
    lawns.push(new THREE.CylinderGeometry(radius, radius + 0.5, 1, 7).translate(x, y + 0.5, z));
    for (let tree = 0; tree < 4; tree++) {
      const height = 4 + 5 * random.next();
      const cone = new THREE.ConeGeometry(height / 3.5, height, 5).translate(
        radius / 2,
        height / 2,
        0,
      );
      trees.push(cone.rotateY(tree * 2.4).translate(x, y + 1, z));
    }
  }

  scene.fog = new THREE.Fog(HAZE, 30, 330);
  scene.add(
    dome(),
    faceted(clouds, '#8c8484', '#c4b4c0'),
    faceted(rocks, '#a88098'),
    faceted(lawns, '#7ed67a'),
    faceted(trees, '#2fa58a'),
  );
}

function faceted(shapes: THREE.BufferGeometry[], color: string, emissive = '#000'): THREE.Mesh {
  const material = new THREE.MeshLambertMaterial({ color, emissive, flatShading: true });
  return new THREE.Mesh(mergeGeometries(shapes), material);
}

function dome(): THREE.Mesh {
  const shape = new THREE.SphereGeometry(450, 16, 32);
  const colors: number[] = [];
  for (let i = 0; i < shape.attributes.normal.count; i++) {
    const up = shape.attributes.normal.getY(i);
    colors.push(...HAZE.clone().lerp(up > 0 ? ZENITH : DEPTHS, 1 - Math.exp(-5 * Math.abs(up))));
  }
  shape.setAttribute('color', new THREE.Float32BufferAttribute(colors, 3));
  const paint = { vertexColors: true, side: THREE.BackSide, fog: false };
  const mesh = new THREE.Mesh(shape, new THREE.MeshBasicMaterial(paint));
  // Drawn after the level, it costs nothing where it is hidden.
  mesh.renderOrder = 1;
  return mesh;
}
