"""Prints docs/catalogue.md. `make docs` runs it."""

from itertools import groupby

from knowledge.catalogue import Catalogue, load_catalogue
from knowledge.catalogue.cause import fill


def catalogue_page(catalogue: Catalogue) -> str:
    lines = [
        "# The catalogue",
        "",
        f"{len(catalogue.causes)} causes, all model-written. `condorbot explain NAME` prints one in full.",
        "`make docs` generates this page.",
    ]
    for area, causes in groupby(catalogue.causes.values(), key=lambda cause: cause.id.partition("/")[0]):
        lines += ["", f"## {area}", "", "| Name | Cause | Who acts |", "|---|---|---|"]
        for cause in causes:
            title = fill(cause.title, {}).translate({ord(mark): f"\\{mark}" for mark in "|<*$"})
            lines.append(f"| [{cause.id}](../knowledge/causes/{cause.id}.toml) | {title} | {cause.actor} |")
    return "\n".join(lines)


if __name__ == "__main__":
    print(catalogue_page(load_catalogue()))
