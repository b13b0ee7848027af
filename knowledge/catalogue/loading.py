"""Loads the catalogue, with a site's own causes over it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from knowledge.catalogue.cause import Cause, HarmlessFile, HarmlessLine
from knowledge.catalogue.composition import Composition
from knowledge.catalogue.files import KNOWLEDGE, CatalogueError, read_toml, toml_files
from knowledge.matching import compile_pattern


@dataclass(frozen=True)
class Catalogue:
    causes: Mapping[str, Cause]
    harmless: tuple[HarmlessLine, ...]
    questions: Mapping[str, str]
    """What to ask of a post that shows too little, by topic."""
    composition: Composition


def load_catalogue(site_dir: Path | None = None) -> Catalogue:
    """A site's folder is laid out like this package: `causes/<area>/<name>.toml` and `harmless/<name>.toml`."""
    roots = [KNOWLEDGE, site_dir] if site_dir else [KNOWLEDGE]
    causes = (read_cause(path) for root in roots for path in toml_files(root / "causes"))
    return Catalogue(
        causes={cause.id: cause for cause in causes},
        harmless=tuple(
            line for root in roots for path in toml_files(root / "harmless") for line in read_harmless(path)
        ),
        questions=read_toml(KNOWLEDGE / "catalogue/questions.toml", dict[str, str]),
        composition=read_toml(KNOWLEDGE / "catalogue/composition.toml", Composition),
    )


def read_cause(path: Path) -> Cause:
    cause = replace(read_toml(path, Cause), id=f"{path.parent.name}/{path.stem}")
    _compile_site_patterns(path, list(cause.patterns()))
    return cause


def read_harmless(path: Path) -> tuple[HarmlessLine, ...]:
    lines = read_toml(path, HarmlessFile).lines
    _compile_site_patterns(path, [(f"lines[{index}].match", line.match) for index, line in enumerate(lines)])
    return lines


def _compile_site_patterns(path: Path, patterns: list[tuple[str, str]]) -> None:
    """The tests compile the bundled patterns, so that no start has to."""
    for field, pattern in () if path.is_relative_to(KNOWLEDGE) else patterns:
        try:
            compile_pattern(pattern)
        except ValueError as error:
            raise CatalogueError(f"{path}: {error} - at `{field}`") from None
