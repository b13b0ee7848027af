"""Which HTCondor a post is about, from a banner or from the asker's words.

>>> parse_version(paste("1/27 10:39:34 ** $CondorVersion: 7.2.4 Jun 15 2009 BuildID: 159529 $"))
'7.2.4'
>>> parse_version(paste("On CentOS 7.9 with Python 3.9, we upgraded HTCondor from 8.8.15 to 9.0.17."))
'9.0.17'
"""

import re
from collections.abc import Sequence

from knowledge.parsers.text import Text
from knowledge.posts.line import Line

_BANNER = re.compile(r"CondorVersion(?::| =) ?\"?(\d{1,2}\.\d{1,2}\.\d{1,3})")
_NUMBER = r"(?:[6-8]\.\d|(?:9|10|2[3-9])\.1?\d)(?:\.\d\d?)?(?!\w|\.\d|:\d)"
_DOT_IN_NUMBER = re.compile(r"\.(?<=\d\.)(?<!\d\d\d\.)(?<!\.\d\.)(?<!\.\d\d\.)\d\d?(?:\.\d\d?)?(?!\w|\.\d)")
_VERSION = re.compile(rf"(?<![\d.])({_NUMBER})(?:(?:\.x)? (?:to|->) (?:(?:ht)?condor |version |v)?({_NUMBER}))?", re.I)
_FILLER = (
    r"(?:version|ver\.?|release|series|lts|stable|is|was|are|from|to|at|on|pool|cluster"
    r"|binaries|bindings|upgraded?|runs|running|of)"
)
_AFTER_CONDOR = re.compile(rf"(?:condor|htcss)(?:_version)?(?:[ :=(,]{{1,3}}{_FILLER}){{0,4}}[-_ :=(]{{0,3}}v?\.?$")
_AFTER_VERSION = re.compile(
    r"\b(?:version(?: is)?[ :=]{1,3}|(?:upgrad|updat|downgrad)\w{1,3} (?:\w+ ){0,3}(?:to|from) )v?$"
)
_AFTER_VERB = re.compile(r"(?:\b(?:running|runs?|using|uses?|installed|on|with|in|under|at|is|are) v?|[ (]v)$")
_BEFORE_CONDOR = re.compile(r"(?:\.x)? (?:lts |version |release |series )?(?:of )?(?:ht)?condor\b")
_OTHER_PRODUCT = re.compile(
    r"\b(?:python|centos|rhel|red ?hat|alma|rocky|ubuntu|debian|fedora|suse|linux|windows"
    r"|mac ?os|os ?x|os|system|kernel|"
    r"solaris|docker|singularity|apptainer|podman|cuda|cudnn|driver|java|matlab|gcc|glibc|openssh|ssh|curl|pip|conda|"
    r"pegasus|pelican|globus|slurm|vmware|postgres|mysql|mathematica|ansys|root|perl|php|job"
    r"|cluster id)(?:linux|sql)?\b"
)
_AFTER_JOB_WORDS = re.compile(r"condor (?:is running|runs|cluster) $")
_MAJOR_ONLY = re.compile(
    r"(?:ondor|ONDOR) (?:version |v)?(?:([6-9]|10|2[3-9])\.[xX]\b"
    r"|(9|10|2[3-9])(?=[.,)] | (?:LTS|on|and|with|now|pool)\b))"
)
_UNIT = re.compile(r" ?(?:[kmgt]i?b?|%|x|sec\w*|min\w*|hours?|days?|cores?|cpus?)(?!\w)")
_CONTEXT = 48


def parse_version(lines: Sequence[Line]) -> str:
    """The version as far as it is given, so "23.0" or "23.0.4". Empty if the post does not tell."""
    if banner := _BANNER.search(Text.of(lines).flat):
        return banner[1]
    words = " " + " ".join([line.text for line in lines if not line.starts_record])
    likely = ""
    for dot in _DOT_IN_NUMBER.finditer(words):
        start = dot.start() - (2 if words[dot.start() - 2].isdigit() else 1)
        if not (number := _VERSION.match(words, start)):
            continue
        before = words[max(0, start - _CONTEXT) : start].lower()
        after = words[number.end(1) : number.end(1) + _CONTEXT].lower()
        version = number[2] or number[1]
        if _UNIT.match(after):
            continue
        if _AFTER_JOB_WORDS.search(before) and version.count(".") == 1:
            continue
        if _AFTER_CONDOR.search(before) or (_BEFORE_CONDOR.match(after) and not _names_another_product(before[-12:])):
            return version
        # Two numbers after a mere verb are as likely a job's id.
        introduced = _AFTER_VERSION.search(before) or (version.count(".") == 2 and _AFTER_VERB.search(before))
        if (
            not likely
            and introduced
            and not _names_another_product(before[-32:])
            and not _OTHER_PRODUCT.match(after, 1)
        ):
            likely = version
    major = None if likely else _MAJOR_ONLY.search(words + " ")
    return major[1] or major[2] if major else likely


def _names_another_product(before: str) -> bool:
    return bool(_OTHER_PRODUCT.search(re.split(r"condor|\. |\b(?:pool|hosts|machines|nodes)\b", before)[-1]))
