"""Labels a thread from its signatures and from what its answers say. A doubtful thread gets no label."""

from classifiers.diagnosis import Diagnosis, RankedCause
from classifiers.engine import Engine
from knowledge.archives.threads import Conversation
from knowledge.posts.post import Excerpt, Part, Post

_SURE = 0.85
_PLAUSIBLE = 0.2
_RIVAL = 0.1
_SIGNED = ("signature", "pattern")


def as_post(subject: str, text: str) -> Post:
    """Of text that is masked already."""
    return Post(subject, (Part("", (Excerpt(1, text),)),))


def label(engine: Engine, conversation: Conversation, asked: Diagnosis) -> str:
    """`asked` is the diagnosis of the question alone. The classifier's word on that is never enough: it would only
    teach itself its own mistakes."""
    named = {knob.lower() for knob in conversation.knobs}

    def is_named(cause: RankedCause) -> bool:
        return any(knob.name.lower() in named for knob in cause.knobs)

    own = _answer(engine, asked)
    if own and is_named(own) and (_is_signed(own) or conversation.outcome != "unsolved"):
        return own.id
    if not (own or named or any(each.confidence >= _PLAUSIBLE for each in asked.causes)):
        return ""
    answers = "\n\n".join(conversation.answers)
    said = cause_in_answers(engine, conversation)
    if own and _is_signed(own):
        # The answers may know better: they name another cause, or only knobs that have nothing to do with this one.
        agreed = said is not None and said.id == own.id
        return own.id if agreed or not (named or (said and said.confidence >= _SURE)) else ""
    if conversation.outcome == "unsolved" or not answers:
        return ""
    if said and (own is None or own.id == said.id):
        suspected = any(each.id == said.id and each.confidence >= _PLAUSIBLE for each in asked.causes)
        if suspected or (is_named(said) and said.confidence >= _SURE):
            return said.id
    if named and not own:
        whole = _answer(engine, engine.diagnose(as_post(conversation.title, f"{conversation.question}\n\n{answers}")))
        if whole and is_named(whole) and (said is None or said.id == whole.id):
            return whole.id
    return ""


def cause_in_answers(engine: Engine, conversation: Conversation) -> RankedCause | None:
    answers = "\n\n".join(conversation.answers)
    return _answer(engine, engine.diagnose(as_post("", answers))) if answers else None


def _answer(engine: Engine, diagnosis: Diagnosis) -> RankedCause | None:
    """Related causes share their words and knobs, so without a signature there must be no runner-up."""
    if diagnosis.verdict != "answer" or diagnosis.causes[0].id not in engine.catalogue.causes:
        return None
    first, *rest = diagnosis.causes
    return first if _is_signed(first) or all(each.confidence < _RIVAL for each in rest) else None


def _is_signed(cause: RankedCause) -> bool:
    return cause.confidence >= _SURE and any(source in _SIGNED for source in cause.sources)
