"""What the views that take a form share."""

import re

from flask import redirect, request
from werkzeug import Response

# Browsers read //host and /\host as another site, and drop tabs and line ends before they do.
_LOCAL_PATH = re.compile(r"/(?![/\\])[!-~]*")


def go_on(default: str) -> Response:
    """Redirect to the page of this site that the request names as `next`, or else to the default."""
    wanted = request.values.get("next", "")
    return redirect(wanted if _LOCAL_PATH.fullmatch(wanted) else default, 303)
