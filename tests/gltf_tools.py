"""Checks and plays a GLB by the glTF specification, with none of afterswing's code."""

import json
import struct
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np

VALIDATE = """
const fs = require("fs"), path = require("path"), file = process.argv[1];
const beside = (uri) => path.join(path.dirname(file), decodeURIComponent(uri));
require("gltf-validator")
  .validateBytes(new Uint8Array(fs.readFileSync(file)), {
    externalResourceFunction: async (uri) => new Uint8Array(fs.readFileSync(beside(uri))),
  })
  .then((report) => console.log(JSON.stringify(report.issues.messages)));
"""
WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}
AT_REST = {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}


def errors(path, worst=0):
    """What Khronos's validator finds. Severity 0 is an error, and 1 a warning."""
    command = ["node", "-e", VALIDATE, path]
    messages = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return Counter(message["code"] for message in messages if message["severity"] <= worst)


def matrices(translation, rotation, scale):
    """4 × 4 matrices from arrays whose last axes are 3, 4, and 3 or 1 long."""
    x, y, z, w = np.moveaxis(rotation / np.linalg.norm(rotation, axis=-1, keepdims=True), -1, 0)
    rows = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
    ]
    result = np.zeros((*x.shape, 4, 4))
    result[..., :3, :3] = np.moveaxis(np.array(rows), [0, 1], [-2, -1]) * scale[..., None, :]
    result[..., :3, 3] = translation
    result[..., 3, 3] = 1
    return result


class Glb:
    def __init__(self, path):
        data = Path(path).read_bytes()
        (length,) = struct.unpack_from("<I", data, 12)
        self.json = json.loads(data[20 : 20 + length])
        self.blob = data[28 + length :]
        self.nodes = self.json["nodes"]
        self.samplers = {}
        for animation in self.json.get("animations", []):
            for channel in animation["channels"]:
                target = channel["target"]["node"], channel["target"]["path"]
                self.samplers[target] = animation["samplers"][channel["sampler"]]

    def floats(self, index):
        accessor = self.json["accessors"][index]
        view = self.json["bufferViews"][accessor["bufferView"]]
        width = WIDTHS[accessor["type"]]
        offset = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        strides = (view.get("byteStride", 4 * width), 4)
        return np.ndarray((accessor["count"], width), "<f4", self.blob, offset, strides).astype(
            float
        )

    def sample(self, node, path, times):
        sampler = self.samplers.get((node, path))
        if sampler is None:
            return np.tile(
                np.array(self.nodes[node].get(path, AT_REST[path]), float), (len(times), 1)
            )
        keys, values = self.floats(sampler["input"])[:, 0], self.floats(sampler["output"])
        place = np.interp(times, keys, np.arange(len(keys)))
        index = place.astype(int)
        first, last = values[index], values[np.minimum(index + 1, len(keys) - 1)]
        share = (place - index)[:, None]
        if sampler.get("interpolation") == "STEP":
            return first
        if path != "rotation":
            return first + (last - first) * share
        angle = 2 * np.arcsin(np.linalg.norm(last - first, axis=1, keepdims=True) / 2) + 1e-12
        return (first * np.sin((1 - share) * angle) + last * np.sin(share * angle)) / np.sin(angle)

    def world(self, times):
        """Each node's world matrix at each of `times`, by the node's index."""
        found = {}
        waiting = [(node, np.eye(4)) for node in self.json["scenes"][0]["nodes"]]
        while waiting:
            node, above = waiting.pop()
            local = matrices(*(self.sample(node, path, times) for path in AT_REST))
            if "matrix" in self.nodes[node]:
                local = local @ np.reshape(self.nodes[node]["matrix"], (4, 4)).T
            found[node] = above @ local
            waiting += [(child, found[node]) for child in self.nodes[node].get("children", [])]
        return found

    def characters(self):
        """For each character's id, its nodes' indices by name. Its root has the name None."""
        found = {}
        for root in self.nodes[self.json["scenes"][0]["nodes"][0]]["children"]:
            below = list(self.nodes[root].get("children", []))
            for node in below:
                below += self.nodes[node].get("children", [])
            named = {self.nodes[node].get("name"): node for node in below}
            found[int(self.nodes[root]["name"].split()[1])] = {**named, None: root}
        return found
