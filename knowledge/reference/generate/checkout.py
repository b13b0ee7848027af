"""Files of any HTCondor release, read through git so that no work tree is needed."""

import re
import subprocess
from pathlib import Path

OLDEST_SERIES = (6, 6)
HEAD = "HEAD"


class CheckoutError(Exception):
    """The folder is not a clone of HTCondor with its tags."""


class Checkout:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._listings: dict[str, list[str]] = {}
        releases = sorted(
            (tuple(map(int, match.groups())), tag)
            for tag in self._git("tag").split()
            if (match := re.fullmatch(r"[Vv](\d+)[._](\d+)[._](\d+)", tag))
        )
        self.series = {f"{number[0]}.{number[1]}": tag for number, tag in releases if number >= OLDEST_SERIES}
        """Each series' last tag, oldest first."""
        self.first_releases = {f"{number[0]}.{number[1]}": tag for number, tag in reversed(releases)}
        if not self.series or not self.files(HEAD, r"^src/condor_utils/param_info\.in$"):
            raise CheckoutError(f"{path} is not a clone of HTCondor with its release tags")

    def files(self, revision: str, pattern: str) -> dict[str, str]:
        """The text of each file whose path matches. One that a partial clone lacks reads as empty."""
        if revision not in self._listings:
            self._listings[revision] = self._git("ls-tree", "-r", "--name-only", "--full-tree", revision).splitlines()
        paths = filter(re.compile(pattern).search, self._listings[revision])
        return {path: self._git("cat-file", "blob", f"{revision}:{path}") for path in paths}

    def text(self, revision: str, pattern: str) -> str:
        return "\n".join(self.files(revision, pattern).values())

    def grep_source(self, pattern: str) -> str:
        """Whatever matches an extended regular expression in today's source, outside its tests."""
        sources = (":/src/*.cpp", ":/src/*.h", ":/src/*.py", ":(top,exclude)*test*")
        return self._git("grep", "-ohIE", pattern, HEAD, "--", *sources)

    def _git(self, *arguments: str) -> str:
        command = ["git", "-C", str(self._path), *arguments]
        return subprocess.run(command, capture_output=True, check=False).stdout.decode(errors="replace")


def without_comments(source: str) -> str:
    return re.sub(r"/\*.*?\*/|(?<![:\"])//[^\n]*", "", source, flags=re.DOTALL)
