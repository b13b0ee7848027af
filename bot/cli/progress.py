"""Progress bars, on standard error and only on a terminal. rich is loaded only when one is shown."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from bot.plain_text import printable

_BYTES_WORTH_A_BAR = 20 << 20


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[float], None]]:
    """Yields a function that is told the share of the work that is done."""
    if not sys.stderr.isatty():
        print(f"{description}...", file=sys.stderr)
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(description, total=1)
        yield lambda done: bar.update(task, completed=done)


@contextmanager
def model_progress_bar() -> Iterator[Callable[[float], None]]:
    with progress_bar("Building the model, which is needed only once") as progress:
        yield progress


@contextmanager
def open_with_progress(path: Path) -> Iterator[IO[bytes]]:
    if path.stat().st_size < _BYTES_WORTH_A_BAR or not sys.stderr.isatty():
        with path.open("rb") as stream:
            yield stream
        return
    from rich import progress
    from rich.console import Console
    from rich.markup import escape

    description = escape(printable(path.name))
    with progress.open(path, "rb", description=description, console=Console(stderr=True), transient=True) as stream:
        yield stream
