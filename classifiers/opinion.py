"""What the TF-IDF classifier makes of one post."""

import numpy as np

from classifiers.model import Floats, Model

_BEST_KEPT = 8
_FAINT = 0.15


class Opinion:
    def __init__(self, model: Model, scores: Floats) -> None:
        self._model = model
        self._scores = scores
        self.best = [model.labels[column] for column in np.argsort(-scores)[:_BEST_KEPT]]

    def score(self, label: str) -> float:
        column = self._model.columns.get(label)
        return 0.0 if column is None else float(self._scores[column])

    def lead(self, label: str) -> float:
        """How far it is ahead of the best other label, as a share of the top score. Negative if it is behind."""
        gap = self.score(label) - self.score(self.best[label == self.best[0]])
        return gap / max(self.score(self.best[0]), _FAINT)
