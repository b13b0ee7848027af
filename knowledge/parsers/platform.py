"""Which operating system a post is about.

>>> parse_platform(paste("1/31 11:27:51 ** $CondorPlatform: INTEL-WINNT50 $"))
'windows'
"""

import re
from collections.abc import Sequence
from typing import Literal

from knowledge.parsers.text import Text
from knowledge.posts.line import Line

Platform = Literal["linux", "windows", ""]

_BANNER = re.compile(r"CondorPlatform: ?([\w.-]{1,60})")
_OTHER_SYSTEM = re.compile(r"mac|osx|darwin|solaris|sun4|bsd|aix|hpux|irix", re.IGNORECASE)
_DRIVE = re.compile(r":\\(?<=\b[A-Za-z]:\\)(?!n\b)[\\\w]")
_LINUX_PATH = re.compile(r"/(?:var/l(?:ib|og)/condor|etc/condor|usr/(?:s?bin|lib)|home/|sys/fs/cgroup)")
_LINUX_WORDS = ("linux", "centos", "ubuntu", "debian", "rhel", "red hat", "rocky", "systemctl")
_WINDOWS_WORD = re.compile(r"win(?:dows(?<!time windows)|nt|32| ?xp| ?1[01]\b)(?<![a-z]windows)")


def parse_platform(lines: Sequence[Line]) -> Platform:
    """Empty if the post does not tell, or shows both. What programs printed outweighs what people wrote."""
    text = Text.of(lines).flat
    banners = set(_BANNER.findall(text))
    if any(map(_OTHER_SYSTEM.search, banners)):
        return ""
    on_windows = ["win" in banner.lower() for banner in banners]
    windows = any(on_windows) or ("\\" in text and bool(_DRIVE.search(text)))
    linux = not all(on_windows) or bool(_LINUX_PATH.search(text))
    if not windows:
        words = " ".join([line.text for line in lines if not line.starts_record]).lower()
        # A pool that submits from Linux often executes on Windows.
        windows = bool(_WINDOWS_WORD.search(words))
        linux = linux or any(word in words for word in _LINUX_WORDS)
    return "" if windows == linux else "windows" if windows else "linux"
