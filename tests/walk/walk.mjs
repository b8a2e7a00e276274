// Usage: node walk.mjs LEVEL.glb
// Prints, as JSON, what the Khronos validator finds, and the anchors that an agent 2 m tall and 1 m wide
// cannot walk to from the first one on a Recast navigation mesh.
import { readFileSync } from 'node:fs';
import { NodeIO } from '@gltf-transform/core';
import validator from 'gltf-validator';
import { init, NavMeshQuery } from 'recast-navigation';
import { generateSoloNavMesh } from 'recast-navigation/generators';

const VOXEL = 0.125, VOXEL_HEIGHT = 0.05, NEAR = 0.5;
const kindOf = (node) => node.getExtras().uc_kind;

function trianglesOf(nodes) {
  const positions = [], indices = [];
  for (const node of nodes) {
    const m = node.getWorldMatrix();
    for (const primitive of node.getMesh().listPrimitives()) {
      const points = primitive.getAttribute('POSITION'), first = positions.length / 3;
      for (let index = 0; index < points.getCount(); index++) {
        const [x, y, z] = points.getElement(index, []);
        positions.push(...[0, 1, 2].map((axis) => m[axis] * x + m[4 + axis] * y + m[8 + axis] * z + m[12 + axis]));
      }
      for (const index of primitive.getIndices().getArray()) indices.push(first + index);
    }
  }
  return [positions, indices];
}

function unreachable(solids, anchors) {
  const baked = generateSoloNavMesh(...trianglesOf(solids), {
    cs: VOXEL,
    ch: VOXEL_HEIGHT,
    walkableSlopeAngle: 44,
    walkableRadius: Math.ceil(0.5 / VOXEL),
    walkableHeight: Math.ceil(2 / VOXEL_HEIGHT),
    walkableClimb: Math.round(0.25 / VOXEL_HEIGHT),
    maxEdgeLen: 0,
  });
  if (!baked.success) throw new Error(baked.error);
  const query = new NavMeshQuery(baked.navMesh, { maxNodes: 65535 });
  const limits = { halfExtents: { x: NEAR, y: NEAR, z: NEAR }, maxPathPolys: 8192, maxStraightPathPoints: 8192 };
  const spots = anchors.map((anchor) => anchor.getWorldTranslation()).map(([x, y, z]) => ({ x, y, z }));
  return anchors.filter((_, index) => {
    // A partial path counts as a success, so its end is compared with the goal.
    const goal = spots[index], end = query.computePath(spots[0], goal, limits).path.at(-1);
    return !end || Math.hypot(end.x - goal.x, end.y - goal.y, end.z - goal.z) > NEAR;
  });
}

const bytes = new Uint8Array(readFileSync(process.argv[2]));
const { issues } = await validator.validateBytes(bytes, { maxIssues: 0 });
const nodes = (await new NodeIO().readBinary(bytes)).getRoot().listNodes();
const colliders = nodes.filter((node) => node.getMesh() && kindOf(node) === 'collider');
const anchors = nodes.filter((node) => kindOf(node) === 'anchor');
await init();
console.log(JSON.stringify({
  faults: [...new Set(issues.messages.filter((it) => it.severity <= 1).map((it) => it.code))],
  anchors: new Set(anchors.map((anchor) => anchor.getWorldTranslation().join())).size,
  unreachable: unreachable(colliders, anchors)
    .map((anchor) => anchor.getExtras().uc_room),
}));
