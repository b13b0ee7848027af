"""Jobs that use more than they asked for."""

from collections.abc import Iterator

from classifiers.patterns.finding import Finding, finding
from knowledge.parsers.facts import Facts
from knowledge.parsers.usage import Usage

# The kernel stops a job at its limit, so its last measure falls just short.
_NEARLY = 0.95
# A single thread and its helpers measure a little over one core.
_SPARE_CORES = 0.5
# Below this, a request is the default that HTCondor took from the executable's size.
_SMALLEST_DELIBERATE = {"Memory": 32, "Disk": 100_000}


def usage_over_request(facts: Facts) -> Iterator[Finding]:
    worst: dict[str, Usage] = {}
    for usage in filter(_is_over, facts.usage):
        if usage.used > worst.setdefault(usage.resource, usage).used:
            worst[usage.resource] = usage
    for resource in ("Memory", "Disk", "Cpus"):
        if over := worst.get(resource):
            yield finding(
                "usage-over-request", over.lines, resource, usage=_plain(over.used), request=_plain(over.requested)
            )


def _is_over(usage: Usage) -> bool:
    if usage.resource == "Cpus":
        return usage.used > max(usage.requested, usage.allocated or 0) + _SPARE_CORES
    if usage.used <= usage.requested:
        return False
    if usage.allocated:
        # Slots are rounded up, so healthy jobs often pass their request and still fit.
        return usage.used >= usage.allocated * _NEARLY
    return usage.requested >= _SMALLEST_DELIBERATE[usage.resource]


def _plain(number: float) -> str:
    return f"{number:.2f}".rstrip("0").removesuffix(".")
