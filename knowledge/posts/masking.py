"""Masks tokens, claim IDs, passwords and private keys. Every line keeps its place."""

import re
from functools import cache

from knowledge.matching import Match, PatternSet, compile_pattern

MASK = "[masked]"

# A mailer may wrap a long secret, and quote each piece.
_BREAK = r"[\\+]?[ \t]*\n(?:[ \t>]*\n)?[ \t>+]*"
_TOKEN_RUN = (
    rf"[\w.=-]*(?:{_BREAK}[\w.=-]{{20,}})*"
    rf"(?:{_BREAK}(?-i:[\w-]*(?:[a-z][A-Z]|[A-Za-z]\d|\d[A-Za-z])[\w-]*)[ \t]*(?m:$))?"
)
_QUOTE = r"""(?:\\?["']|&quot;|“|”)"""
_VALUE = rf"""(?:{_QUOTE}(?P<quoted>[^"'”\n]+)|(?P<secret>[^\s"'$/\[<(*\\][^\s"']*))"""
_SECRET_NAME = (
    r"(?:password|passwd|passphrase|_pwd|_pass|secret|secret_?(?:access_?)?key|"
    r"api_?key|[a-z]_token|\btoken|transferkey)"
)

# The groups named `secret` and `quoted` are what is masked.
_SECRETS = (
    r"-----BEGIN [A-Z ]*PRIVATE\s[\s>]*KEY-----"
    r"(?P<secret>(?:[\s>]|\\n|[\w+/=]{16,}|Proc-Type:.*\n|DEK-Info:.*\n)+(?:[\w+/=]*(?:[\s>]|\\n)*-----)?)",
    r"(?P<secret>(?:(?m:^)[ \t>]*[A-Za-z0-9+/]{64,76}[ \t]*\n){3,})",
    rf"(?P<secret>(?-i:eyJ)[\w-]{{8,}}{_TOKEN_RUN})",
    rf"#\d+#\d+#(?:\[[^\]]{{0,300}}\])?(?P<secret>[0-9a-f]{{6,}}(?:{_BREAK}[0-9a-f]{{6,}}\b)*)",
    r"(?:\]|&#93;)(?P<secret>[0-9a-f]{32,})",
    r"\bSessionKey:(?P<secret>\S{16,})",
    rf"{_SECRET_NAME}{_QUOTE}?[ \t]*=[ \t]*{_VALUE}",
    rf"{_SECRET_NAME}{_QUOTE}[ \t]*:[ \t]*{_VALUE}",
    rf"\b(?:password|passphrase)(?: is| was|:|is:)[ \t]+{_QUOTE}(?P<secret>[^\s\"'”]+)",
    r"\b(?:password|passphrase|secret|token)(?: is:?| was|:)[ \t]+"
    r"(?P<secret>[a-z]+[\d!@#$%^&*]\S*|\d+[a-z!@#$%^&*]\S*)",
    r"(?m:^)[ \t>]*(?:password|passphrase):[ \t]+(?P<secret>\S+)[ \t]*(?m:$)",
    rf"(?:condor_store_cred\b.* -p|--password|sshpass -p)[ \t]+{_VALUE}",
    r"\b[a-z][a-z0-9+]*://[^\s/:@]+:(?P<secret>[^\s/@]+)@",
    rf"\b(?:Bearer|Authorization: Basic)(?: |%20)(?P<secret>[\w+/~.=-]{{20,}}{_TOKEN_RUN})",
    r"(?:[?&;])(?:X-Amz-Signature|X-Amz-Credential|X-Amz-Security-Token|X-Goog-Signature|Signature|sig|authz)=(?P<secret>[^\s&\"']+)",
    r"\b(?P<secret>(?-i:xox[abprs]-[\w-]{10,}|xapp-[\w-]{10,}|gh[pousr]_\w{20,}|glpat-[\w-]{20,}|hv[sb]\.[\w-]{20,}|A[KS]IA[A-Z0-9]{16}))",
)
# After `password =`, these are settings and not secrets.
_SETTING = re.compile(rb"(?i)(true|false|none|null|undefined|required|optional|never|=.*|\[masked\].*|[/~$].*)")
_LINE_CONTENT = re.compile(rb"(?m)^([ \t>]*)[^\s>].*")


@cache
def _secret_patterns() -> PatternSet:
    return PatternSet(_SECRETS)


def mask_secrets(text: str) -> str:
    data = text.encode(errors="replace")
    for pattern in _secret_patterns().matching(data):
        data = compile_pattern(pattern).sub(_masked, data)
    return data.decode(errors="replace")


def _masked(match: Match) -> bytes:
    whole: bytes = match.group()
    group = next(index for index in match.re.groupindex.values() if match.start(index) >= 0)
    secret: bytes = match.group(group)
    if _SETTING.fullmatch(secret):
        return whole
    start, end = (offset - match.start() for offset in match.span(group))
    return whole[:start] + _LINE_CONTENT.sub(rb"\1" + MASK.encode(), secret) + whole[end:]
