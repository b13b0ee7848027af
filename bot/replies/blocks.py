"""Replies as Block Kit messages, within Slack's limits.

A template under templates/slack gives mrkdwn. A blank line starts a new block, and `(small)` makes it small print.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

from jinja2 import Environment

from bot.replies import mrkdwn
from bot.replies.rendering import SURE, template_environment
from classifiers.diagnosis import Diagnosis

Payload = dict[str, Any]
Button = Literal["helped", "not_it", "person", "share"]

_SMALL = "(small)"
_MAX_BLOCKS = 45
# Slack documents no total, but refuses long messages with msg_blocks_too_long.
_MAX_MESSAGE = 12_000
_MAX_FALLBACK = 4000
_MAX_LABEL = 75


@dataclass(frozen=True, slots=True)
class Layout:
    templates: Path | None = None
    """The site's own."""

    def note(self, name: str, /, **values: object) -> str:
        """The mrkdwn of one of the short texts in notes.mrkdwn."""
        notes = _environment(self.templates).get_template("slack/notes.mrkdwn").module
        return str(getattr(notes, name)(**values)).strip()

    def diagnosis(self, diagnosis: Diagnosis, *, alternative: bool = False) -> str:
        """An `alternative` follows a cause that the asker turned down."""
        template = _environment(self.templates).get_template(f"slack/{diagnosis.verdict}.mrkdwn")
        return template.render(diagnosis=diagnosis, alternative=alternative, sure=SURE)

    def form(self, metadata: str) -> Payload:
        view: Payload = json.loads(template_environment(self.templates).get_template("slack/form.json").render())
        return {**view, "private_metadata": metadata}

    def message(self, text: str, buttons: Sequence[Button] = (), value: str = "") -> Payload:
        """One message from a template's mrkdwn. What does not fit is left off."""
        sections = [
            section
            for paragraph in text.split("\n\n")
            for section in mrkdwn.pack(paragraph.strip().split("\n"), mrkdwn.MAX_SECTION)
        ]
        payload = pages(sections)[0]
        if buttons:
            payload["blocks"].append({"type": "actions", "elements": [self._button(each, value) for each in buttons]})
        return payload

    def _button(self, name: Button, value: str) -> Payload:
        label = {"type": "plain_text", "text": self.note(f"{name}_button")[:_MAX_LABEL]}
        return {"type": "button", "action_id": name, "text": label, "value": value}


def pages(sections: Sequence[str]) -> list[Payload]:
    """As many messages as it takes to show all the sections."""
    return [
        _payload(group[start : start + _MAX_BLOCKS])
        for group in mrkdwn.groups(sections, _MAX_MESSAGE)
        for start in range(0, len(group), _MAX_BLOCKS)
    ]


def _payload(sections: Sequence[str]) -> Payload:
    lines = mrkdwn.plain("\n".join(section.removeprefix(_SMALL).strip() for section in sections)).split("\n")
    return {
        "text": mrkdwn.pack(filter(None, lines), _MAX_FALLBACK)[0],
        "mrkdwn": False,
        "blocks": [_block(section) for section in sections],
        "unfurl_links": False,
        "unfurl_media": False,
    }


def _block(section: str) -> Payload:
    # Without `verbatim`, Slack would turn a bare @name or #name in a log into a mention.
    text = {"type": "mrkdwn", "text": section, "verbatim": True}
    if section.startswith(_SMALL) and (small := section.removeprefix(_SMALL).strip()):
        return {"type": "context", "elements": [{**text, "text": small}]}
    return {"type": "section", "text": text}


@cache
def _environment(site_templates: Path | None) -> Environment:
    environment = template_environment(site_templates).overlay(finalize=mrkdwn.prose)
    environment.filters = {**environment.filters, "code": mrkdwn.code, "link": mrkdwn.link, "mention": mrkdwn.mention}
    return environment
