"""EXR access that shares no code with the product."""

import pickle
import subprocess
import sys

import numpy as np
import OpenEXR


def read(path):
    """The first part's header, and every channel. Parts with a view add it as Blender 4.5 would."""
    parts = OpenEXR.File(str(path), separate_channels=True).parts
    channels = {}
    for part in parts:
        for name, channel in part.channels.items():
            if "view" in part.header and len(parts) > 1:
                layer, dot, component = name.rpartition(".")
                name = f"{layer}{dot}{part.header['view']}.{component}"
            channels[name] = channel.pixels
    return dict(parts[0].header), channels


def stacked(channels, prefix, components):
    return np.dstack([channels[prefix + component] for component in components]).astype(np.float64)


def eyes(path, components="RGB", stereo=True):
    """The left and right colour of a painted file."""
    channels = read(path)[1]
    return np.array([stacked(channels, prefix, components) for prefix in ("", "right.")[: 1 + stereo]])


def write(path, *parts):
    """Each part is a header and its channels."""
    path.parent.mkdir(parents=True, exist_ok=True)
    parts = [
        OpenEXR.Part(dict(header), {name: np.ascontiguousarray(pixels) for name, pixels in channels.items()})
        for header, channels in parts
    ]
    OpenEXR.File(parts).write(str(path))


def srgb(linear):
    linear = np.clip(linear, 0, 1)
    return np.where(linear < 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


def read_independently(path):
    """Each part's attributes and channels, by OpenImageIO. It has a process of its own, since bpy bundles another."""
    script = """
import pickle, sys, OpenImageIO as oiio
file, parts = oiio.ImageInput.open(sys.argv[1]), []
while file.seek_subimage(len(parts), 0):
    spec = file.spec()
    channels = {
        name: file.read_image(len(parts), 0, index, index + 1, spec.channelformat(index))[..., 0]
        for index, name in enumerate(spec.channelnames)
    }
    parts.append(({each.name: each.value for each in spec.extra_attribs} | {"origin": (spec.x, spec.y)}, channels))
pickle.dump(parts, sys.stdout.buffer)
"""
    return pickle.loads(subprocess.check_output([sys.executable, "-c", script, path]))
