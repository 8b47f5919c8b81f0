// The renderer, the light and the sky.

import * as THREE from 'three';
import { rng } from 'tickroom';
import { element } from './page';

const HAZE = new THREE.Color('#ffd9b8');
const ZENITH = new THREE.Color('#2f7fe0');
const DEPTHS = new THREE.Color('#b58ad6');
const SUN = new THREE.Vector3(-34, 32, 22);

export const camera = new THREE.PerspectiveCamera(75, 1, 0.03, 600);
camera.rotation.order = 'YXZ';

export const scene = new THREE.Scene();
scene.fog = new THREE.Fog(HAZE, 35, 330);
scene.add(camera, new THREE.HemisphereLight('#b4c8ff', '#f0b49c', 1.75), sun(), sky(), clouds());

const renderer = new THREE.WebGLRenderer({ canvas: element('arena'), antialias: true });
// Only the level casts shadows, and it never moves, so they are drawn once.
Object.assign(renderer.shadowMap, { enabled: true, autoUpdate: false, needsUpdate: true });

/** Calls `draw` before each frame, with times in seconds. A slow machine gets fewer pixels. */
export function animate(draw: (dt: number, time: number) => void): void {
  let sharpness = Math.min(devicePixelRatio, 2);
  let slowness = 0;
  let before = 0;

  function resize(): void {
    renderer.setDrawingBufferSize(innerWidth, innerHeight, sharpness);
    camera.aspect = innerWidth / innerHeight;
    camera.updateProjectionMatrix();
  }
  addEventListener('resize', resize);
  resize();

  renderer.setAnimationLoop((ms) => {
    const dt = Math.min(ms / 1000 - before, 0.1);
    before = ms / 1000;
    slowness = Math.max(0, slowness + dt - 1 / 28);
    if (slowness > 0.5 && sharpness > 0.6) {
      sharpness *= 0.8;
      slowness = 0;
      resize();
    }
    draw(dt, ms / 1000);
    renderer.render(scene, camera);
  });
}

function sun(): THREE.Light {
  const light = new THREE.DirectionalLight('#ffe2b8', 2.3);
  light.position.copy(SUN);
  light.castShadow = true;
  light.shadow.mapSize.set(2048, 2048);
  light.shadow.normalBias = 0.05;
  Object.assign(light.shadow.camera, { left: -27, right: 27, top: 24, bottom: -24, far: 90 });
  return light;
}

function sky(): THREE.Mesh {
  const dome = new THREE.SphereGeometry(450, 24, 32);
  const colors: number[] = [];
  for (let i = 0; i < dome.attributes.normal.count; i++) {
    const up = dome.attributes.normal.getY(i);
    const height = 1 - Math.exp(-5 * Math.abs(up));
    colors.push(...HAZE.clone().lerp(up > 0 ? ZENITH : DEPTHS, height));
  }
  dome.setAttribute('color', new THREE.Float32BufferAttribute(colors, 3));
  const paint = new THREE.MeshBasicMaterial({
    vertexColors: true,
    side: THREE.BackSide,
    fog: false,
  });
  const mesh = new THREE.Mesh(dome, paint);
  // Drawn after the level, it costs nothing where it is hidden.
  mesh.renderOrder = 1;
  return mesh;
}

function clouds(): THREE.Mesh {
  const random = rng(3);
  const puffs = new THREE.InstancedMesh(
    new THREE.IcosahedronGeometry(1, 1),
    new THREE.MeshLambertMaterial({ color: '#c9b4b4', emissive: '#8a7680', flatShading: true }),
    22 * 4,
  );
  const puff = new THREE.Object3D();
  for (let cloud = 0; cloud < 22; cloud++) {
    const distance = 110 + 110 * random.next();
    const height = cloud % 3 ? -10 - 25 * random.next() : 20 + 35 * random.next();
    for (const [i, size] of [6, 10, 13, 8].entries()) {
      puff.position.setFromCylindricalCoords(distance, cloud * 2.4 + (i * 11) / distance, height);
      puff.scale.set(1, 0.5, 1).multiplyScalar(size * (0.8 + 0.4 * random.next()));
      puff.updateMatrix();
      puffs.setMatrixAt(cloud * 4 + i, puff.matrix);
    }
  }
  return puffs;
}
