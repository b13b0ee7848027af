"""Posts with a known verdict, and mails that carry them."""

import smtplib
from email import policy
from email.message import EmailMessage
from email.utils import make_msgid

HELP = "help@localhost"
LIST = "users@lists.example.org"
ALICE = "alice@example.org"

HELD_LOG = """\
012 (4711.000.000) 2024-03-09 08:15:02 Job was held.
\tError from slot1_3@node7.example.org: Job has gone over cgroup memory limit of 2048 megabytes. Last measured usage: \
2051 megabytes.  Consider resubmitting with a higher request_memory.
\tCode 34 Subcode 0
...
"""
ANSWERABLE = f"My job went on hold after an hour. Its log says:\n\n{HELD_LOG}"
VAGUE = "Something is wrong with my condor jobs since yesterday, they don't work any more. Any idea what I should do?"
OFF_TOPIC = "Registration for the summer workshop is now open. Lunch is included, and hotel rooms are reserved."
TOKEN = "eyJhbGciOiJIUzI1NiIsImtpZCI6IlBPT0wifQ.eyJzdWIiOiJhbGljZUBleGFtcGxlLm9yZyJ9.Zq8vXk3TmW1pLr7YbNc5HsJd0uAeGf2o"

ON_LIST = {"To": LIST, "List_Id": "<users.lists.example.org>", "List_Post": f"<mailto:{LIST}>", "Precedence": "list"}


def mail(body=ANSWERABLE, **headers):
    """Underscores in a header's name stand for hyphens, and None leaves the header out."""
    defaults = {
        "From": f"Alice <{ALICE}>",
        "To": HELP,
        "Subject": "Trouble",
        "Message_ID": make_msgid(domain="example.org"),
    }
    message = EmailMessage(policy.SMTP.clone(refold_source="none"))
    for name, value in (defaults | headers).items():
        if value is not None:
            message.set_raw(name.replace("_", "-"), str(value))
    message.set_content(body)
    return message


def follow_up(parent, body, **headers):
    return mail(body, **{"Subject": "Re: Trouble", "In_Reply_To": parent["Message-ID"], **headers})


def send(port, message, *, sender=ALICE, to=HELP, client=smtplib.SMTP):
    with client("127.0.0.1", port, "localhost") as session:
        session.sendmail(sender, [to], bytes(message))
