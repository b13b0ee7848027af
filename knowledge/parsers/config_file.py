"""Configuration files, and the output of `condor_config_val -dump`.

>>> [config] = parse_config_files(paste('''
... use ROLE : Execute
... # the central manager
... CONDOR_HOST = cm.example.org'''))
>>> config.templates, config.value("condor_host")
(('ROLE:Execute',), 'cm.example.org')
"""

from collections.abc import Sequence
from dataclasses import dataclass

from knowledge.parsers.assignments import Assignment, Block, parse_blocks
from knowledge.posts.line import Line


@dataclass(frozen=True, slots=True)
class ConfigFile:
    knobs: tuple[Assignment, ...]
    """With the site's own macros."""
    templates: tuple[str, ...]

    def value(self, name: str) -> str | None:
        return next((each.value for each in reversed(self.knobs) if each.name.upper() == name.upper()), None)


def parse_config_files(lines: Sequence[Line]) -> tuple[ConfigFile, ...]:
    return config_files_in(parse_blocks(lines))


def config_files_in(blocks: Sequence[Block]) -> tuple[ConfigFile, ...]:
    return tuple(
        ConfigFile(block.assignments, tuple("".join(use.line.text.split()[1:]) for use in block.uses))
        for block in blocks
        if block.kind == "config"
    )
