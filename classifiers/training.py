"""Trains the TF-IDF classifier on the known threads, and calibrates the ranking on those from other sources."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy import optimize, sparse, special
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from classifiers.model import Coefficients, Model, Vocabulary
from classifiers.ranking import PRIOR, Ranker
from classifiers.study import Study
from classifiers.terms import Terms
from knowledge.catalogue import Catalogue, Cause
from knowledge.catalogue.cause import fill
from knowledge.threads import UNKNOWN, Thread

Progress = Callable[[float], None]
"""Is told the share of the work that is done."""

Example = tuple[Study, Thread]

_DAMPING = 0.6
"""Keeps a label's commonest words from drowning the rarer ways to say the same."""
_MOST_POPULAR = 20
_PRIOR_STRENGTH = 1.0


def train(catalogue: Catalogue, threads: Sequence[Thread], progress: Progress = lambda done: None) -> Model:
    described = [Thread(cause.id, text) for cause in catalogue.causes.values() for text in _own_words(cause)]
    examples: dict[bool, list[Example]] = {False: [], True: []}
    for thread in (*described, *threads):
        examples[thread.held_out].append((Study.of_text(thread.text), thread))
    progress(0.1)
    blind = fit_classifier(examples[False])
    progress(0.45)
    calibration = calibrate(Ranker(catalogue), blind, examples[True])
    progress(0.6)
    model = replace(fit_classifier(examples[False] + examples[True]), calibration=calibration)
    progress(1)
    return model


def _own_words(cause: Cause) -> list[str]:
    """A cause with no threads yet is still known by its description and its examples."""
    knobs = " ".join(knob.name for knob in cause.knobs)
    return [fill(f"{cause.title}. {cause.explanation} {knobs}", {}), *filter(None, ["\n\n".join(cause.examples[:4])])]


def fit_classifier(examples: Sequence[Example]) -> Model:
    """Nearest centroid. With hundreds of labels and few threads for each, it is as good as a linear SVM, and quick."""
    posts, causes = zip(*((study.terms, each.cause) for study, each in examples if each.cause != UNKNOWN), strict=True)
    tfidf = TfidfVectorizer(analyzer=Terms.names, min_df=2, dtype=np.float32).fit(posts)
    vocabulary = Vocabulary(tfidf.get_feature_names_out().tolist(), tfidf.idf_)
    columns, weights = zip(*map(vocabulary.of_post, posts), strict=True)
    rows = np.cumsum([0, *map(len, columns)])
    matrix = sparse.csr_matrix(
        (np.concatenate(weights), np.concatenate(columns), rows), shape=(len(posts), len(vocabulary.names))
    )
    labels, rows_of_label, sizes = np.unique(causes, return_inverse=True, return_counts=True)
    membership = sparse.csr_matrix((np.ones(len(causes), np.float32), (rows_of_label, np.arange(len(causes)))))
    centroids = normalize((membership @ matrix).power(_DAMPING)).T.tocsr()
    coefficients = Coefficients(centroids.indptr, centroids.indices, centroids.data)
    popularity = np.minimum(sizes / np.median(sizes), _MOST_POPULAR).astype(np.float32)
    return Model(vocabulary, labels.tolist(), coefficients, popularity, PRIOR)


def calibrate(ranker: Ranker, model: Model, held_out: Sequence[Example]) -> list[float]:
    """Logistic regression that shrinks towards the prior, which scikit-learn's, shrinking towards zero, cannot do."""
    judged = [
        (candidate.features, candidate.suspect.cause.id in (thread.cause, *thread.also))
        for study, thread in held_out
        for candidate in ranker.rank(study, model).candidates
        if not candidate.suspect.composed  # no thread is labelled with one
    ]
    prior = np.array(PRIOR, float)
    features = np.array([row for row, _ in judged], float).reshape(-1, len(prior))
    right = np.array([is_right for _, is_right in judged], float)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits, drift = features @ weights, weights - prior
        value = np.logaddexp(0, logits).sum() - logits @ right + _PRIOR_STRENGTH / 2 * drift @ drift
        return value, features.T @ (special.expit(logits) - right) + _PRIOR_STRENGTH * drift

    return [float(weight) for weight in optimize.minimize(loss, prior, jac=True).x]
