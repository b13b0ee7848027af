import pytest

from tests.programs import ROOT


@pytest.fixture
def example():
    """A file of deploy/, with this machine's paths and ports in place of a site's."""

    def read(name, replacements=()):
        text = (ROOT / "deploy" / name).read_text()
        for old, new in dict(replacements).items():
            assert old in text
            text = text.replace(old, str(new))
        return text

    return read
