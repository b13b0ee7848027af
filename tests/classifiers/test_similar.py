import pytest

from classifiers.diagnosis import KnobAdvice, RankedCause, SimilarThread
from classifiers.likeness import Rarity, sketch
from classifiers.similar import PublicThread, SimilarThreads
from classifiers.study import Study
from tests.lessons import KESTREL, VAULT, VAULT_REWORDED

ANSWER = RankedCause("site/vault", "", "", 1, knobs=(KnobAdvice("periodic_release", ""),))


def thread(title, text=VAULT, cause="", knobs=()):
    return PublicThread(title, SimilarThread(title, "", knobs), cause, sketch(Study.of_text(text)))


@pytest.fixture
def titles(engine):
    def titles(*threads, answer=None):
        index = SimilarThreads(threads, Rarity(engine.model.vocabulary))
        return [each.title for each in index.like(Study.of_text(VAULT_REWORDED), answer, "own")]

    return titles


def test_at_most_three_are_given_and_none_twice(titles):
    assert titles() == titles(thread("unlike", KESTREL), thread("own"), thread("empty", "")) == []
    assert titles(thread("a"), thread("a")) == ["a"]
    assert len(titles(*map(thread, "abcde"))) == 3


def test_the_answers_cause_comes_first_and_another_counts_only_with_the_same_knob(titles):
    threads = [
        thread("unlabelled"),
        thread("other cause", cause="site/other"),
        thread("same knob", cause="site/other", knobs=("PERIODIC_RELEASE",)),
        thread("same cause", cause="site/vault"),
    ]
    assert titles(*threads, answer=ANSWER) == ["same cause", "same knob", "unlabelled"]
