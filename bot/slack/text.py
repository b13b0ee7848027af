"""Undoes what Slack does to a message's text."""

import re

from bot.slack.records import SlackMessage

# Only Slack's own forms, since a command's text may hold a bare <192.0.2.1:9618>.
_CONTROL = re.compile(r"<((?:[a-z][a-z0-9+.-]{0,20}://|mailto:|tel:|[@#][A-Z]|![a-z])[^<>|]*)(?:\|([^<>]*))?>")
_FENCE = re.compile(r"\n?```(?!`)\n?")
_QUOTE = re.compile(r"(?m)^&gt;(?:&gt;&gt;)? ")
_CODE_LINE = re.compile(r"(?m)^`([^`\n]+)`$")


def as_typed(text: str, *, bot_user: str = "") -> str:
    """
    >>> as_typed("<@U1> from <mailto:slot1@a.org|slot1@a.org> &lt;192.0.2.1:9618&gt;", bot_user="U1")
    'from slot1@a.org <192.0.2.1:9618>'
    """
    if bot_user:
        text = re.sub(rf"<@{re.escape(bot_user)}(?:\|[^<>]*)?>[:,]? ?", "", text)
    stretches = _FENCE.split(text)
    # Outside code, a quote or a line in backticks marks a paste, not an earlier mail.
    stretches[::2] = [_CODE_LINE.sub(r"\1", _QUOTE.sub("", stretch)) for stretch in stretches[::2]]
    text = _CONTROL.sub(_unwrapped, "\n```\n".join(stretches)).strip("\n")
    # Entities come last, or an escaped address would be taken for a link.
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def message_text(message: SlackMessage, *, bot_user: str = "") -> str:
    """With what a forwarded message or a monitoring bot carries as attachments, but without previews of links."""
    attached = [each for each in message.get("attachments", ()) if each.get("is_share") or "from_url" not in each]
    texts = (as_typed(each.get("text") or "", bot_user=bot_user) for each in (message, *attached))
    return "\n\n".join(filter(None, texts))


def _unwrapped(match: re.Match[str]) -> str:
    target, label = match[1], match[2]
    if target[0] in "@#":
        return target[0] + (label or target[1:])
    if target[0] == "!":
        return label if label and "^" in target else f"@{target[1:]}"
    # Slack shortens a long address in its label.
    if label and "…" not in label:
        return label
    return target.removeprefix("mailto:").removeprefix("tel:")
