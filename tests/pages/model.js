// A generated model: an arm of two joints that bends, with small coloured cubes at known places.
import zlib from "node:zlib";

/** The elbow is at (0, 1, 0) and turns about Z by a quarter turn in one second. Each cube's centre at rest is given. */
export const CUBES = {
  skinned: { centre: [0.3, 1.8, 0], elbowWeight: 1, colour: "red" },
  blended: { centre: [0, 1.5, 0.4], elbowWeight: 0.5, colour: "green" },
  held: { centre: [0, 2.2, -0.9], elbowWeight: 1, colour: "blue" },
};

/** Where a cube's centre is when the elbow has turned by `angle`. */
export function centreAt({ centre: [x, y, z], elbowWeight }, angle) {
  const turned = [x * Math.cos(angle) - (y - 1) * Math.sin(angle), 1 + x * Math.sin(angle) + (y - 1) * Math.cos(angle), z];
  return [x, y, z].map((rest, axis) => rest + elbowWeight * (turned[axis] - rest));
}

/** A PNG of one row: a white pixel, and then a green one. */
function png() {
  const chunk = (type, data) => {
    const body = Buffer.concat([Buffer.from(type), Buffer.from(data)]);
    const word = (value) => Buffer.from(Uint32Array.of(value).buffer).reverse();
    return Buffer.concat([word(data.length), body, word(zlib.crc32(body))]);
  };
  const header = [0, 0, 0, 2, 0, 0, 0, 1, 8, 2, 0, 0, 0];
  const pixels = zlib.deflateSync(Buffer.from([0, 255, 255, 255, 0, 255, 0]));
  return Buffer.concat([Buffer.from("\x89PNG\r\n\x1a\n", "latin1"), chunk("IHDR", header), chunk("IDAT", pixels), chunk("IEND", [])]);
}

export function modelText() {
  const gltf = { asset: { version: "2.0" }, accessors: [], bufferViews: [], buffers: [] };
  const accessor = (array, type, width) => {
    const uri = `data:application/octet-stream;base64,${Buffer.from(array.buffer).toString("base64")}`;
    const buffer = gltf.buffers.push({ byteLength: array.byteLength, uri }) - 1;
    const bufferView = gltf.bufferViews.push({ buffer, byteLength: array.byteLength }) - 1;
    const componentType = array instanceof Float32Array ? 5126 : 5123;
    return gltf.accessors.push({ bufferView, componentType, type, count: array.length / width }) - 1;
  };
  const floats = (values, width) => accessor(Float32Array.from(values.flat()), width === 1 ? "SCALAR" : `VEC${width}`, width);
  const corners = Array.from({ length: 8 }, (_, bits) => [1, 2, 4].map((bit) => (bits & bit ? 0.04 : -0.04)));
  const faces = [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];
  const indices = accessor(Uint16Array.from(faces.flatMap(([a, b, c, d]) => [a, b, c, a, c, d])), "SCALAR", 1);
  const cube = (centre) => ({ POSITION: floats(corners.map((corner) => corner.map((it, axis) => it + centre[axis])), 3) });
  // The mesh is bound a metre to the side of where the joints rest.
  const skinned = ({ centre: [x, y, z], elbowWeight }) => ({
    ...cube([x + 1, y, z]),
    JOINTS_0: accessor(Uint16Array.from(corners.flatMap(() => [1, 0, 0, 0])), "VEC4", 4),
    WEIGHTS_0: floats(corners.map(() => [elbowWeight, 1 - elbowWeight, 0, 0]), 4),
    TEXCOORD_0: floats(corners.map(() => [0.75, 0.5]), 2),
  });
  const shifted = (x, y) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, 0, 1];
  const turns = Array.from({ length: 31 }, (_, key) => [0, 0, Math.sin((key * Math.PI) / 120), Math.cos((key * Math.PI) / 120)]);
  const animation = (name, keys) => ({
    name,
    channels: [{ sampler: 0, target: { node: 1, path: "rotation" } }],
    samplers: [{ input: floats(keys.map((_, key) => key / 30), 1), output: floats(keys, 4) }],
  });
  return JSON.stringify(
    Object.assign(gltf, {
      scenes: [{ nodes: [0, 3] }],
      nodes: [
        { name: "shoulder", children: [1] },
        { name: "elbow", translation: [0, 1, 0], children: [2] },
        { name: "lamp", translation: [0, 1.2, 0], mesh: 1 },
        { name: "skin", mesh: 0, skin: 0 },
      ],
      skins: [{ joints: [0, 1], inverseBindMatrices: accessor(Float32Array.from([...shifted(-1, 0), ...shifted(-1, -1)]), "MAT4", 16) }],
      meshes: [
        { primitives: [CUBES.skinned, CUBES.blended].map((it, material) => ({ attributes: skinned(it), indices, material })) },
        { primitives: [{ attributes: cube([0, 0, -0.9]), indices, material: 2 }] },
      ],
      materials: [{ baseColorFactor: [1, 0, 0, 1] }, { baseColorTexture: { index: 0 } }, { baseColorFactor: [0, 0, 1, 1] }].map(
        (pbrMetallicRoughness) => ({ pbrMetallicRoughness }),
      ),
      textures: [{ source: 0 }],
      images: [{ uri: `data:image/png;base64,${png().toString("base64")}` }],
      animations: [animation("bend", turns), animation("straighten", turns.toReversed().slice(0, 16))],
    }),
  );
}
