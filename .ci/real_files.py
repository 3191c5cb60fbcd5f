"""Checks lodscope on files from other projects: real_files.py BINARY FOLDER

FOLDER holds heightmaps/, with their readings in expected.json, and tres/.
"""

import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path

PRESET: Path = Path(__file__).parent.parent / "presets" / "balanced.toml"
# expected.json rounds heights to five decimals and cell sizes to two.
TOLERANCE: dict[str, float] = {"min": 1e-4, "max": 1e-4, "cell_size": 0.01}


def run(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(arguments, capture_output=True, text=True, timeout=300, check=False)


def agree(expected: object, found: object, tolerance: float) -> bool:
    if isinstance(expected, list) and isinstance(found, list):
        return len(expected) == len(found) and all(
            agree(a, b, tolerance) for a, b in zip(expected, found, strict=True)
        )
    if isinstance(expected, float) and isinstance(found, (int, float)):
        return math.isclose(expected, found, abs_tol=tolerance)
    return expected == found


def heightmap_fault(binary: str, file: Path, expected: dict[str, object], scratch: Path) -> str:
    read = run(binary, "terrain", file, "--json")
    if read.returncode != 0:
        return read.stderr or "terrain failed"
    found: dict[str, object] = json.loads(read.stdout)
    for field, value in expected.items():
        if not agree(value, found[field], TOLERANCE.get(field, 0.0)):
            return f"{field} is {found[field]}, not {value}"
    picture = scratch / f"{file.name}.png"
    drawn = run(binary, "render", PRESET, "--scene", file, "--size", "320x180", "-o", picture)
    if drawn.returncode != 0:
        return drawn.stderr or "render failed"
    # Bare sky compresses to less than this.
    return "" if picture.stat().st_size > 8_000 else "the picture is blank"


def resource_fault(binary: str, file: Path, scratch: Path) -> str:
    """None of the resources is a policy, so each must parse and then be turned down."""
    preset = scratch / f"{file.stem}.toml"
    imported = run(binary, "import", file, "-o", preset)
    if imported.returncode == 1 and "no known setting" in imported.stderr and not preset.exists():
        return ""
    return f"exit {imported.returncode}: {imported.stderr}"


def main(binary: str, folder: Path) -> int:
    heightmaps = folder / "heightmaps"
    readings: dict[str, dict[str, object]] = json.loads((heightmaps / "expected.json").read_text())
    faults: dict[str, str] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name, expected in readings.items():
            faults[name] = heightmap_fault(binary, heightmaps / name, expected, Path(scratch))
        for file in sorted((folder / "tres").glob("*.tres")):
            faults[file.name] = resource_fault(binary, file, Path(scratch))
    for name, fault in faults.items():
        print(f"FAIL {name}: {fault}" if fault else f"ok   {name}")
    return 1 if any(faults.values()) else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2])))
