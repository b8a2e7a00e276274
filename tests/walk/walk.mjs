// Usage: node walk.mjs LEVEL.glb [PLAYER]
// Prints, as JSON, what the Khronos validator finds, and the anchors that a player cannot walk to from the
// first one on a Recast navigation mesh, with the help of ladders. PLAYER is a spec's [player] as JSON.
import { readFileSync } from 'node:fs';
import { NodeIO } from '@gltf-transform/core';
import validator from 'gltf-validator';
import { init, NavMeshQuery } from 'recast-navigation';
import { generateSoloNavMesh } from 'recast-navigation/generators';

const PLAYER = { height: 2, radius: 0.5, step: 0.25, slope: 45, ...JSON.parse(process.argv[3] ?? '{}') };
const VOXELS_IN_RADIUS = 4, VOXELS_IN_HEIGHT = 40, NEAR = PLAYER.radius;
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

function queryOn(solids) {
  const voxelHeight = PLAYER.height / VOXELS_IN_HEIGHT;
  const baked = generateSoloNavMesh(...trianglesOf(solids), {
    cs: PLAYER.radius / VOXELS_IN_RADIUS,
    ch: voxelHeight,
    walkableSlopeAngle: PLAYER.slope - 1,
    walkableRadius: VOXELS_IN_RADIUS,
    walkableHeight: VOXELS_IN_HEIGHT,
    walkableClimb: Math.round(PLAYER.step / voxelHeight),
    maxEdgeLen: 0,
  });
  if (!baked.success) throw new Error(baked.error);
  return new NavMeshQuery(baked.navMesh, { maxNodes: 65535 });
}

// The spots on the mesh from which a ladder can be grasped.
function spotsBeside(ladder, query) {
  const [positions] = trianglesOf([ladder]), spots = [];
  const [[west, east], [bottom, top], [north, south]] = [0, 1, 2]
    .map((axis) => positions.filter((_, index) => index % 3 === axis))
    .map((values) => [Math.min(...values), Math.max(...values)]);
  for (let y = bottom; y < top; y += NEAR) {
    for (const [dx, dz] of [[1, 0], [0, 1], [-1, 0], [0, -1]]) {
      const beside = { x: (west + east) / 2 + dx * 1.5 * NEAR, y, z: (north + south) / 2 + dz * 1.5 * NEAR };
      const found = query.findClosestPoint(beside, { halfExtents: { x: NEAR, y: NEAR / 2, z: NEAR } });
      if (found.success && found.polyRef) spots.push(found.point);
    }
  }
  return spots;
}

function unreachable(query, anchors, ladders) {
  const limits = { halfExtents: { x: NEAR, y: NEAR, z: NEAR }, maxPathPolys: 8192, maxStraightPathPoints: 8192 };
  const spots = anchors.map((anchor) => anchor.getWorldTranslation()).map(([x, y, z]) => ({ x, y, z }));
  const starts = [spots[0]], unclimbed = new Set(ladders.map((ladder) => spotsBeside(ladder, query)));
  const leadsTo = (start, goal) => {
    // A partial path counts as a success, so its end is compared with the goal.
    const end = query.computePath(start, goal, limits).path.at(-1);
    return end && Math.hypot(end.x - goal.x, end.y - goal.y, end.z - goal.z) <= NEAR;
  };
  for (const start of starts) {
    for (const beside of unclimbed) {
      if (beside.some((spot) => leadsTo(start, spot)) && unclimbed.delete(beside)) starts.push(...beside);
    }
  }
  return anchors.filter((_, index) => !starts.some((start) => leadsTo(start, spots[index])));
}

const bytes = new Uint8Array(readFileSync(process.argv[2]));
const { issues } = await validator.validateBytes(bytes, { maxIssues: 0 });
const nodes = (await new NodeIO().readBinary(bytes)).getRoot().listNodes();
const [colliders, ladders] = ['collider', 'ladder'].map((kind) => nodes.filter((it) => it.getMesh() && kindOf(it) === kind));
const anchors = nodes.filter((node) => kindOf(node) === 'anchor');
// Unreal gives a mesh's hulls to every node that shows that mesh.
for (const hull of colliders.filter((it) => it.getName().startsWith('UCX_'))) {
  const host = hull.getParentNode();
  for (const twin of host.getMesh().listParents().filter((it) => it !== host && it.getWorldMatrix)) {
    colliders.push({ getMesh: () => hull.getMesh(), getWorldMatrix: () => twin.getWorldMatrix() });
  }
}
await init();
console.log(JSON.stringify({
  faults: [...new Set(issues.messages.filter((it) => it.severity <= 1).map((it) => it.code))],
  anchors: new Set(anchors.map((anchor) => anchor.getWorldTranslation().join())).size,
  unreachable: unreachable(queryOn(colliders), anchors, ladders).map((anchor) => anchor.getExtras().uc_room),
}));
