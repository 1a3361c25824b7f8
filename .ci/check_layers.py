"""Checks that includes point down the layers, and that no folder grows too large.

docs/internals/architecture.md explains the layers. Run it from the top of the source tree.
"""
import graphlib
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

# Each may include those before it.
LAYERS = ("util result hw usb image cpu engine sim puf scenario features experiments medium steps "
          "protocol worker client report coverage audit gdb lab cli").split()
# These may include fewer.
ONLY = {"report": {"util", "result"}, "gdb": {"util"}, "lab": {"util"}}
NEVER = {"worker": {"client"}, "client": {"worker"}}
LARGEST_SHARE = 1 / 6
INCLUDE = re.compile(r'#include "([^"]+/[^"]+)"')


def may_include(source: Path, header: Path) -> bool:
    top, below = source.parts[:2], header.parts[:2]
    if top[0] in ("sram_model", "memguard_dev"):
        return below[0] == top[0]
    if top[0] == "machines":
        if below[0] == "emulator":
            return LAYERS.index(below[1]) <= LAYERS.index("cpu")
        return not is_another_board(source, header)
    if below[0] != "emulator":
        return below[0] != "machines"
    if top[1] == below[1]:
        return True
    if below[1] == "worker" or below[1] in NEVER.get(top[1], ()):
        return False
    return below[1] in ONLY.get(top[1], LAYERS[:LAYERS.index(top[1])])


def is_another_board(source: Path, header: Path) -> bool:
    """A chip may use what its kind of core shares, and a board any chip or part."""
    if header.parts[0] != "machines" or header.parent == source.parent:
        return False
    if header.parts[1] == "boards":
        return source.parent != Path("machines")
    return (source.parts[1] in ("chips", "parts") and header.parts[1] == "chips"
            and len(header.parts) > 3 and header.parts[2] != "cortex_m")


def main() -> int:
    complaints: list[str] = []
    uses: dict[Path, set[Path]] = defaultdict(set)
    sizes: Counter[str] = Counter()
    for top in ("emulator", "machines", "memguard_dev", "sram_model"):
        for source in sorted(Path(top).rglob("*.[ch]")):
            lines = source.read_text(encoding="utf-8").splitlines()
            if top == "emulator":
                sizes[source.parts[1]] += len(lines)
            for number, line in enumerate(lines, 1):
                found = INCLUDE.match(line)
                header = Path(found[1]) if found else None
                if not header or not header.exists() or header.parent == source.parent:
                    continue
                uses[source.parent].add(header.parent)
                if not may_include(source, header):
                    complaints.append(f"{source}:{number}: this layer may not include {header}")
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        complaints.append("these folders include one another: " + ", ".join(map(str, error.args[1])))
    complaints += [f"emulator/{folder} has {size} lines, over a sixth of emulator/"
                   for folder, size in sizes.items() if size > LARGEST_SHARE * sizes.total()]
    print(*complaints, sep="\n", end="\n" if complaints else "", file=sys.stderr)
    return bool(complaints)


if __name__ == "__main__":
    sys.exit(main())
