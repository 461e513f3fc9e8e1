"""Render and paint part of a shot from a script.

blender -b shot.blend --python-exit-code 1 -P paint_shot.py -- 1001-1024 udnie
"""

import sys

import bpy

frames, style = sys.argv[sys.argv.index("--") + 1 :]
bpy.context.scene.stereostyle.style = style
bpy.ops.stereostyle.prepare_scene()
bpy.ops.stereostyle.render_passes(frames=frames)
bpy.ops.stereostyle.stylize(frames=frames)
