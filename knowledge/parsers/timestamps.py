"""The times in HTCondor's logs: `1/27 10:39:34`, `01/14/12 21:14:25`, ISO 8601, or seconds since the epoch.

>>> seconds_of("01/14/12 21:14:25") - seconds_of("2012-01-14T21:14:20.120")
5
"""

import re
import time
from itertools import accumulate

TIMESTAMP = (
    r"(?:\d\d?/\d\d?(?:/\d{2,4})?|\d{4}[-/]\d\d[-/]\d\d)[ T]\d\d?:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[-+]\d\d:?\d\d)?"
    r"|1\d{9}(?:\.\d{1,9})?"
)
DAY = 86400
_PARTS = re.compile(r"(?:\d{4}[-/])?(\d\d?)[-/](\d\d?)(?:/\d+)?[ T](\d+):(\d+):(\d+)")
_DAYS_BEFORE_MONTH = tuple(accumulate((0, 0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30)))


def seconds_of(timestamp: str) -> int:
    """Seconds since the start of its year, which many logs leave out. 0 for what is no timestamp."""
    if parts := _PARTS.match(timestamp):
        month, day, hour, minute, second = map(int, parts.groups())
        if month > 12:
            month, day = min(day, 12), month
    elif timestamp[:10].isdecimal():
        month, day, hour, minute, second = time.gmtime(int(timestamp[:10]))[1:6]
    else:
        return 0
    return (_DAYS_BEFORE_MONTH[month] + day) * DAY + hour * 3600 + minute * 60 + second
