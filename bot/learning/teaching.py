"""Staff make a cause from a telling line and an answer, and see first which past tickets it would match."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

from bot import actions
from bot.actions import ActionError
from bot.drafting import asked_post
from bot.engines import EngineHolder
from bot.learning.following import refresh
from bot.learning.threads import learn_from_tickets
from bot.settings import Settings
from bot.store import learned, messages, site_causes, tickets
from bot.store.database import Database
from bot.store.incidents import fixed_words
from bot.store.records import Ticket
from classifiers.checking import Checker
from classifiers.engine import Engine
from classifiers.likeness import Rarity, sketch
from classifiers.study import Study
from classifiers.taught import Lessons
from knowledge.catalogue import Cause
from knowledge.catalogue.cause import Knob, ManualLink, Signature
from knowledge.posts.masking import mask_secrets

AREA = "site"
GAP = "..."
RECENT_TICKETS_TRIED = 200

_ID = re.compile(r"[a-z0-9][a-z0-9-]{0,39}/[a-z0-9][a-z0-9-]{0,79}")
_GAPS = re.compile(r"(?:\s*\.\.\.)+\s*")
_SPECIAL = re.compile(r"[\\.+*?()|\[\]{}]")
_MAX_PHRASE = 300
_MAX_FIELD = 4000
_LEAST_PHRASE_LETTERS = 10
_MAX_LINES_OFFERED = 40


@dataclass(frozen=True, slots=True, kw_only=True)
class Lesson:
    """A cause as staff type it."""

    title: str = ""
    answer: str = ""
    phrase: str = ""
    """The telling words of a message, with `...` for what varies."""
    steps: Sequence[str] = ()
    knobs: Sequence[str] = ()
    links: Sequence[str] = ()


def telling_phrase(line: str, ticket: Ticket | None = None) -> str:
    """The line without the asker's name, paths, hosts and numbers: the cause is for everyone."""
    asker = f"{ticket.asker.partition('@')[0]} {ticket.asker_name}".lower() if ticket else ""
    private = set(re.findall(r"\w{3,}", asker))
    words = fixed_words(" ".join(each.text for each in Study.of_text(mask_secrets(line)).lines)[:_MAX_PHRASE])
    kept = [
        GAP if not word or word[0] in "\"'[" or private.intersection(re.findall(r"\w+", word.lower())) else word
        for word in words
    ]
    return f" {GAP} ".join(_pieces(" ".join(kept)))


def lines_to_pick(database: Database, engine: Engine, ticket: Ticket | None) -> list[str]:
    """The error lines first."""
    if ticket is None:
        return []
    with database.read() as connection:
        study = engine.study(asked_post(ticket, messages.thread(connection, ticket.id)))
    lines = [*study.facts.error_lines, *(line for line in study.lines if line.number and " " in line.text)]
    return list(dict.fromkeys(line.text[:_MAX_PHRASE] for line in lines))[:_MAX_LINES_OFFERED]


def new_cause(engine: Engine, lesson: Lesson, source: Ticket | None, cause_id: str = "") -> Cause:
    """It outranks the causes whose signatures match its ticket or its words, since staff know better."""
    name = "-".join(re.findall(r"[a-z0-9]+", lesson.title.lower())[:8])[:70] or "cause"
    names = (f"{AREA}/{name}{f'-{number}' * (number > 1)}" for number in count(1))
    cause_id = cause_id or next(each for each in names if each not in engine.catalogue.causes)
    known = engine.catalogue.causes.values()
    if same := next((each for each in known if each.id == cause_id or each.title == _title(lesson)), None):
        raise ActionError(f"There is a cause {same.id} already.")
    if source and source.merged_into:
        raise ActionError(f"Ticket {source.id} was merged into ticket {source.merged_into}.")
    ranked = list(source.diagnosis.causes) if source and source.diagnosis else []
    ranked += engine.diagnose(engine.reader.text(lesson.phrase)).causes
    overruled = {each.id for each in ranked if "signature" in each.sources or "pattern" in each.sources}
    return make_cause(cause_id, lesson, engine, refines=sorted(overruled) if lesson.phrase.strip() else ())


def make_cause(cause_id: str, lesson: Lesson, engine: Engine, *, refines: Sequence[str] = ()) -> Cause:
    """Raises ActionError with all that is wrong, each problem after its field."""
    title, answer = _title(lesson), _tidy(lesson.answer)
    pieces = _pieces(" ".join(line.text for line in Study.of_text(_tidy(lesson.phrase)).lines))
    problems = [f"{field}: is empty" for field, text in (("title", title), ("answer", answer)) if not text]
    if not _ID.fullmatch(cause_id):
        problems.append("id: must be like site/scratch-full, in small letters, digits and hyphens")
    if len(lesson.phrase) > _MAX_PHRASE or (pieces and sum(map(str.isalpha, "".join(pieces))) < _LEAST_PHRASE_LETTERS):
        problems.append(f"telling words: need at least {_LEAST_PHRASE_LETTERS} letters, and at most {_MAX_PHRASE}")
    if any(len("".join(field)) > _MAX_FIELD for field in (title, answer, lesson.steps, lesson.knobs, lesson.links)):
        problems.append(f"a field is longer than {_MAX_FIELD:,} characters")
    if problems:
        raise ActionError("\n".join(problems))
    cause = Cause(
        id=cause_id,
        title=title,
        explanation=answer,
        steps=tuple(filter(None, map(_tidy, lesson.steps))),
        knobs=tuple(Knob(name=name) for name in filter(None, map(_tidy, lesson.knobs))),
        links=tuple(map(_link, filter(None, map(_tidy, lesson.links)))),
        refines=tuple(each for each in refines if each in engine.catalogue.causes and each != cause_id),
        signatures=(Signature(match=".*".join(map(_literal, pieces))),) if pieces else (),
        # The words alone, and never the ticket's line.
        examples=(f" {GAP} ".join(pieces),) if pieces else (),
    )
    with_it = replace(engine.catalogue, causes={**engine.catalogue.causes, cause.id: cause})
    if problems := list(Checker(with_it).cause(cause)):
        raise ActionError("\n".join(problem.replace("explanation:", "answer:") for problem in problems))
    return cause


def lesson_of(cause: Cause) -> Lesson:
    return Lesson(
        title=cause.title,
        answer=cause.explanation,
        phrase="".join(cause.examples[:1]),
        steps=[step.text for step in cause.all_steps()],
        knobs=[knob.name for knob in cause.knobs],
        links=[f"{link.title} {link.url}" for link in cause.links],
    )


def matching_tickets(database: Database, engine: Engine, cause: Cause, source: Ticket | None) -> list[Ticket]:
    """Those that the cause would answer, of the latest tickets and the latest that have its telling words."""
    with database.read() as connection:
        found = tickets.find(connection, tickets.Filter(), limit=RECENT_TICKETS_TRIED)
        for phrase in cause.examples:
            found += tickets.find(connection, tickets.Filter(words=phrase), limit=RECENT_TICKETS_TRIED)
        tried = {ticket.id: ticket for ticket in (*found, *filter(None, [source]))}
        threads = messages.threads(connection, tried)
        taught = learned.lessons(connection, [cause.id])
    posts = {ticket.id: asked_post(ticket, threads[ticket.id]) for ticket in tried.values()}
    if source:
        study = engine.study(posts[source.id])
        if not all(study.passages.first_match(signature.match) for signature in cause.signatures):
            raise ActionError(f"telling words: ticket {source.id} does not have them, in this order and on one line")
        taught[cause.id].append(sketch(study))
    trial = Engine(replace(engine.catalogue, causes={**engine.catalogue.causes, cause.id: cause}), engine.model)
    trial.lessons = Lessons([cause], taught, Rarity(engine.model.vocabulary))
    diagnoses = {ticket_id: trial.diagnose(post) for ticket_id, post in posts.items()}
    ids = [each for each, result in diagnoses.items() if result.verdict == "answer" and result.causes[0].id == cause.id]
    return [tried[each] for each in sorted(ids, reverse=True)]


def teach(
    settings: Settings, database: Database, engines: EngineHolder, cause: Cause, source: Ticket | None, *, staff: str
) -> None:
    """Save the cause. Its ticket is redrafted with it, and becomes its first thread."""
    with database.write() as connection:
        site_causes.save(connection, cause, staff=staff)
    refresh(settings, database, engines)
    if source:
        actions.choose_cause(database, engines, source.id, cause.id, staff=staff)
        learn_from_tickets(database, engines.current)
        refresh(settings, database, engines)


def _title(lesson: Lesson) -> str:
    return _tidy(lesson.title).removesuffix(".")


def _tidy(text: str) -> str:
    return mask_secrets(" ".join(text.replace("\0", "").split()))


def _pieces(phrase: str) -> list[str]:
    return [piece for piece in _GAPS.split(phrase.strip()) if any(map(str.isalnum, piece))]


def _literal(piece: str) -> str:
    escaped = _SPECIAL.sub(r"\\\g<0>", piece).replace("^", r"\^").replace("$", r"\$")
    return r"\b" * _is_word_character(piece[0]) + escaped + r"\b" * _is_word_character(piece[-1])


def _is_word_character(character: str) -> bool:
    return character.isascii() and character.isalnum()


def _link(text: str) -> ManualLink:
    """An address, with an optional title before it."""
    title, _, url = text.rpartition(" ")
    return ManualLink(title=title.rstrip(":") or "Read more", url=url)
