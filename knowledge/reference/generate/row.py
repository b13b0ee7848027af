from typing import NamedTuple


class Row(NamedTuple):
    """A setting as the data files hold it."""

    name: str
    type: str
    default: str
    link: str
    section: str
    until: str = ""
