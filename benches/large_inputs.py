#!/usr/bin/env python3
"""Writes the largest mesh and route log that lodscope takes, for measuring its memory.

python3 benches/large_inputs.py FOLDER
/usr/bin/time lodscope simulate presets/balanced.toml --scene FOLDER/mesh.toml
/usr/bin/time lodscope simulate presets/balanced.toml --scene FOLDER/log.toml
"""

import json
import math
import struct
import sys
from array import array
from pathlib import Path

COLUMNS, ROWS = 2_500, 1_000  # Two triangles a cell.
LOG_ROWS, LOG_RATE = 8_000_000, 1_000

MESH_SCENE = """\
[[body]]
shape = "mesh"
mesh = "wall.glb"
on_ground = true
groups = ["occluder"]

[[route]]
points = [[-60.0, 8.0], [60.0, 8.0], [60.0, -8.0], [-60.0, -8.0]]
"""
LOG_SCENE = """\
[[route]]
file = "log.csv"
"""


def write_wall(path: Path) -> None:
    """A rippled wall of 100 m by 40 m, with normals as a modelling program exports it."""
    positions, indices = array("f"), array("I")
    for row in range(ROWS + 1):
        for column in range(COLUMNS + 1):
            x, y = column * 0.04 - 50, row * 0.04 - 10
            positions.extend((x, y, math.sin(x) * math.cos(y)))
    for row in range(ROWS):
        for low in range(row * (COLUMNS + 1), row * (COLUMNS + 1) + COLUMNS):
            high = low + COLUMNS + 1
            indices.extend((low, low + 1, high, high, low + 1, high + 1))
    vertices = len(positions) // 3
    parts = [positions.tobytes(), struct.pack("<3f", 0, 0, 1) * vertices, indices.tobytes()]
    starts = [sum(map(len, parts[:at])) for at in range(len(parts) + 1)]
    vectors = {"componentType": 5126, "type": "VEC3", "count": vertices}
    document = {
        "asset": {"version": "2.0"},
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1}, "indices": 2}]}],
        "accessors": [
            {"bufferView": 0, "min": [-50, -10, -1], "max": [50, 30, 1], **vectors},
            {"bufferView": 1, **vectors},
            {"bufferView": 2, "componentType": 5125, "type": "SCALAR", "count": len(indices)},
        ],
        "bufferViews": [
            {"buffer": 0, "byteOffset": starts[at], "byteLength": len(part)}
            for at, part in enumerate(parts)
        ],
        "buffers": [{"byteLength": starts[-1]}],
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    with path.open("wb") as file:
        file.write(struct.pack("<4sII", b"glTF", 2, 28 + len(text) + starts[-1]))
        file.write(struct.pack("<I4s", len(text), b"JSON") + text)
        file.write(struct.pack("<I4s", starts[-1], b"BIN\0"))
        file.writelines(parts)


def write_log(path: Path) -> None:
    """Laps of a circle at 12 m/s, 200 m up."""
    with path.open("w") as file:
        file.write("time,x,y,z\n")
        for row in range(LOG_ROWS):
            time = row / LOG_RATE
            x, z = 600 * math.cos(time / 50), 600 * math.sin(time / 50)
            file.write(f"{time:.4f},{x:.4f},200.0,{z:.4f}\n")


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    write_wall(folder / "wall.glb")
    write_log(folder / "log.csv")
    (folder / "mesh.toml").write_text(MESH_SCENE)
    (folder / "log.toml").write_text(LOG_SCENE)


if __name__ == "__main__":
    main()
