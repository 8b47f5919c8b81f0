// The renderer, the camera and the light.

import * as THREE from 'three';
import { element } from './page';

export const camera = new THREE.PerspectiveCamera(70, 1, 0.03, 600);
camera.rotation.order = 'YXZ';

const sun = new THREE.DirectionalLight('#ffe2b0', 2.2);
sun.position.set(-30, 34, 20);
sun.castShadow = true;
sun.shadow.mapSize.set(2048, 2048);
sun.shadow.normalBias = 0.05;
Object.assign(sun.shadow.camera, { left: -26, right: 26, top: 22, bottom: -22, far: 90 });

// It leans away from the sun, so that walls in the shade still differ from one another.
const skylight = new THREE.HemisphereLight('#ccdcff', '#e8c0c0', 2.6);
skylight.position.set(1, 1.2, 0.3);

export const scene = new THREE.Scene().add(camera, sun, skylight);

// Without a GPU there is no time for smooth edges, soft shadows or many pixels.
export const hasGpu = !/swiftshader|llvmpipe|basic render/i.test(rendererName());

const renderer = new THREE.WebGLRenderer({ canvas: element('arena'), antialias: hasGpu });
renderer.shadowMap.type = hasGpu ? THREE.PCFShadowMap : THREE.BasicShadowMap;
// Only the level casts shadows, and it never moves, so they are drawn once.
Object.assign(renderer.shadowMap, { enabled: true, autoUpdate: false, needsUpdate: true });

/** Calls `draw` before each frame, with times in seconds. */
export function animate(draw: (dt: number, time: number) => void): void {
  addEventListener('resize', resize);
  resize();
  let before = 0;
  renderer.setAnimationLoop((ms) => {
    const time = ms / 1000;
    draw(Math.min(time - before, 0.1), time);
    before = time;
    renderer.render(scene, camera);
  });
}

function resize(): void {
  const affordable = Math.sqrt((hasGpu ? 3_000_000 : 240_000) / (innerWidth * innerHeight));
  renderer.setDrawingBufferSize(innerWidth, innerHeight, Math.min(devicePixelRatio, affordable));
  camera.aspect = innerWidth / innerHeight;
  camera.fov = camera.aspect < 1 ? 95 : 70;
  camera.updateProjectionMatrix();
}

function rendererName(): string {
  const gl = new OffscreenCanvas(1, 1).getContext('webgl2');
  const info = gl?.getExtension('WEBGL_debug_renderer_info');
  return gl && info ? gl.getParameter(info.UNMASKED_RENDERER_WEBGL) : '';
}
