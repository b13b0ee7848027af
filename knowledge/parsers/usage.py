"""What a job used, asked for and was given, from an event's table or from a job ad.

>>> [memory] = parse_usage_table(paste('''
... Partitionable Resources :    Usage  Request Allocated
...    Cpus                 :                 1         1
...    Memory (MB)          :     3100     2048      2048'''))
>>> memory.resource, memory.used, memory.requested, memory.allocated
('Memory', 3100.0, 2048.0, 2048.0)
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from knowledge.parsers.classads import ClassAd
from knowledge.parsers.text import Text
from knowledge.posts.line import Line

_AMOUNT = r"(\d{1,18}(?:\.\d{1,9})?)"
_ROW = re.compile(
    rf":(?:(?<=(Cpus) :)|(?<=(Disk) \(KB\) :)|(?<=(Memory) \(MB\) :)) {_AMOUNT} {_AMOUNT} {_AMOUNT}(?= )(?! \(\d)"
)


@dataclass(frozen=True, slots=True)
class Usage:
    lines: tuple[Line, ...]
    resource: str
    """Cpus, Disk (in KB) or Memory (in MB)."""
    used: float
    requested: float
    allocated: float | None


def parse_usage_table(lines: Sequence[Line]) -> tuple[Usage, ...]:
    """A row with two numbers has no usage, and is left out."""
    text = Text.of(lines)
    if "B) :" not in text.flat and "Cpus :" not in text.flat:
        return ()
    return tuple(
        Usage((text.line_at(row.start()),), row[1] or row[2] or row[3], float(row[4]), float(row[5]), float(row[6]))
        for row in _ROW.finditer(text.flat)
    )


def usage_in_ad(ad: ClassAd) -> tuple[Usage, ...]:
    # The schedd rounds sizes up, and keeps the measured ones as _RAW.
    sources = {
        "Cpus": ("CpusUsage",),
        "Disk": ("DiskUsage_RAW", "DiskUsage"),
        "Memory": ("ResidentSetSize_RAW", "MemoryUsage", "ResidentSetSize"),
    }
    usages = []
    for resource, names in sources.items():
        requested = ad.number(f"Request{resource}")
        for name in names:
            if requested is not None and (used := ad.number(name)) is not None:
                used = math.ceil(used / 1024) if name.startswith("Resident") else used
                allocated = ad.number(f"{resource}Provisioned") or ad.number(resource)
                usages.append(
                    Usage((ad.line(name), ad.line(f"Request{resource}")), resource, used, requested, allocated)
                )
                break
    return tuple(usages)
