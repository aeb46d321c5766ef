"""Renders frames of an exported crowd in Blender, with a floor, a sun and a camera that sees all.

blender --background --python examples/render_crowd.py -- crowd.glb frames/ 0 12 24
"""

import importlib
import sys
from pathlib import Path

# These exist only inside Blender.
bpy = importlib.import_module("bpy")
Vector = importlib.import_module("mathutils").Vector
# Debian 12's Blender imports glTF through an alias that its NumPy has dropped.
vars(importlib.import_module("numpy")).setdefault("bool", bool)

scene_file, folder, *frames = sys.argv[sys.argv.index("--") + 1 :]
bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
# The importer turns seconds into frames, so the rate must be set first.
scene.render.fps = 24
bpy.ops.import_scene.gltf(filepath=scene_file)

places = []
for frame in frames:
    scene.frame_set(int(frame))
    characters = scene.objects["crowd"].children
    places += [it.matrix_world.translation.copy() for it in characters if it.scale.x > 0]
middle = sum(places, Vector()) / len(places)
radius = max((place - middle).length for place in places) + 1.5

bpy.ops.mesh.primitive_plane_add(size=40 * radius, location=(middle.x, middle.y, 0))
bpy.ops.object.light_add(type="SUN", rotation=(0.7, 0.2, 0.6))
bpy.context.object.data.energy = 2
scene.world = bpy.data.worlds.new("sky")
scene.world.color = (0.3, 0.35, 0.4)
back = Vector((0.3, -1, 0.5)).normalized()
bpy.ops.object.camera_add(
    location=middle + Vector((0, 0, 0.8)) + 2.8 * radius * back,
    rotation=back.to_track_quat("Z", "Y").to_euler(),
)
scene.camera = bpy.context.object
scene.camera.data.clip_end = 100 * radius

scene.render.engine = "CYCLES"
scene.cycles.samples = 8
scene.cycles.use_denoising = False
scene.render.resolution_x, scene.render.resolution_y = 1280, 720
for frame in frames:
    scene.frame_set(int(frame))
    scene.render.filepath = str(Path(folder, f"{int(frame):04}.png").absolute())
    bpy.ops.render.render(write_still=True)
