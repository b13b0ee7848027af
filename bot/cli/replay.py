"""`condorbot replay`."""

import json
from collections import Counter
from datetime import UTC, datetime
from textwrap import indent, shorten
from typing import Annotated

import msgspec
import typer

from bot.cli.learn import Archives, report_damage
from bot.cli.progress import model_progress_bar, progress_bar
from bot.cli.site import SiteConfig, SiteData, catalogue_of
from bot.cli.terminal import fail
from bot.engines import bundled_model
from bot.learning.importing import Tally
from bot.learning.messages import Origin, read_messages
from bot.learning.replay import Trial, by_threshold, replay
from bot.plain_text import printable
from classifiers.engine import Engine
from knowledge.archives import read_archives

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

_WIDTH = 300


@app.command("replay")
def replay_archives(
    paths: Archives,
    data_dir: SiteData = None,
    config: SiteConfig = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON line for each question.")] = False,
    summary: Annotated[bool, typer.Option("--summary", help="Print only the totals.")] = False,
) -> None:
    """Show what the bot would have said to past questions, beside what people answered. Nothing is sent or stored."""
    # Not the site's model, which may have learned these very threads.
    engine = Engine(catalogue_of(config, data_dir), bundled_model(model_progress_bar))
    tally = Tally()
    with progress_bar("Reading messages") as progress:
        messages = list(tally.sift(read_messages(read_archives(paths, progress), engine.reader, Origin())))
    report_damage(tally)
    with progress_bar("Diagnosing") as progress:
        trials = list(replay(engine, messages, progress))
    if not trials:
        fail("found no questions")
    for trial in () if summary else trials:
        print(_as_json(trial) if as_json else printable(_as_text(trial)))
    if summary or not as_json:
        _print_totals(trials)


def _as_json(trial: Trial) -> str:
    asked = trial.conversation
    people = {"answers": asked.answers, "knobs": asked.knobs, "outcome": asked.outcome}
    known = {"title": asked.title, "url": asked.url, "asked_at": asked.asked_at, "question": asked.opening}
    return json.dumps({**known, **msgspec.to_builtins(trial.diagnosis), "people": people, "agreement": trial.agreement})


def _as_text(trial: Trial) -> str:
    asked, diagnosis = trial.conversation, trial.diagnosis
    day = f"{datetime.fromtimestamp(asked.asked_at, UTC):%Y-%m-%d}  " if asked.asked_at > 0 else ""
    if diagnosis.verdict == "answer":
        cause = diagnosis.causes[0]
        said = f"{cause.title} ({cause.id}, {cause.confidence:.0%}; {trial.agreement})"
    else:
        said = f"asks: {' '.join(diagnosis.questions)}" if diagnosis.verdict == "ask" else "says nothing"
    lines = [f"Bot:    {shorten(said, _WIDTH)}"]
    lines += [f"People: {shorten(answer[: 2 * _WIDTH], _WIDTH)}" for answer in asked.answers[:2] or ["no answer"]]
    lines += [f"Knobs:  {', '.join(asked.knobs)}"] * bool(asked.knobs)
    lines += [f"Asker:  {asked.outcome}"] * bool(asked.outcome)
    return f"{day}{asked.title}  {asked.url}".strip() + "\n" + indent("\n".join(lines), "  ") + "\n"


def _print_totals(trials: list[Trial]) -> None:
    verdicts = Counter(trial.diagnosis.verdict for trial in trials)
    print(
        f"{len(trials):,} questions: the bot answers {verdicts['answer']:,}, asks back on {verdicts['ask']:,} "
        f"and ignores {verdicts['ignore']:,}.\n"
    )
    print("threshold  answered    agrees   differs   unclear")
    for row in by_threshold(trials):
        print(f"{row.threshold:9.2f}{row.answered:10,}{row.agrees:10,}{row.differs:10,}{row.unclear:10,}")
    print("\nAn answer agrees if people named its knobs or its cause. That is a rough guide: read those that differ.")
