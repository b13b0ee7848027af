"""The geometry of a column chart, in percent of its plot, which templates/charts.html draws."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, count

_MAX_LABELS = 6


@dataclass(frozen=True, slots=True)
class Segment:
    value: int
    top: float
    height: float


@dataclass(frozen=True, slots=True)
class Column:
    label: str
    labelled: bool
    """Whether there is room for its label on the axis."""
    left: float
    segments: Sequence[Segment]


@dataclass(frozen=True, slots=True)
class Chart:
    series: Sequence[str]
    columns: Sequence[Column]
    width: float
    """Of one column with its gaps."""
    ceiling: int
    total: int


def stacked_columns(labels: Sequence[str], series: Mapping[str, Sequence[int]]) -> Chart:
    stacks = list(zip(*series.values(), strict=True))
    ceiling = _round_ceiling(max(map(sum, stacks)))
    width = 100 / len(stacks)
    every = -(-len(stacks) // _MAX_LABELS)
    columns = []
    for position, (label, stack) in enumerate(zip(labels, stacks, strict=True)):
        segments = [
            Segment(value, 100 - 100 * reached / ceiling, 100 * value / ceiling)
            for value, reached in zip(stack, accumulate(stack), strict=True)
        ]
        columns.append(Column(label, position % every == every // 2, position * width, segments))
    return Chart(list(series), columns, width, ceiling, sum(map(sum, stacks)))


def _round_ceiling(highest: int) -> int:
    """A round number whose half, where the middle line runs, is whole."""
    ceilings = (step * 10**power for power in count() for step in (1, 2, 3, 4, 6, 8))
    return int(next(ceiling for ceiling in ceilings if ceiling >= highest and ceiling % 2 == 0))
