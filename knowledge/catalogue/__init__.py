"""The catalogue: causes, harmless lines, questions, and the parts of composed answers."""

from knowledge.catalogue.cause import Cause
from knowledge.catalogue.files import CatalogueError
from knowledge.catalogue.loading import Catalogue, load_catalogue

__all__ = ["Catalogue", "CatalogueError", "Cause", "load_catalogue"]
