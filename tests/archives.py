"""Made-up archives."""

import json
import random
import zipfile
from email.utils import formatdate

from knowledge.catalogue import load_catalogue
from knowledge.catalogue.cause import fill
from knowledge.threads import bundled_threads
from tests import samples

START = 1_500_000_000


def letter(number, body, *, subject="Help", sender="Alice Ames <alice@example.org>", parent=None, **headers):
    """An mbox entry. Its number gives its Message-ID and its time."""
    lines = {
        "From": sender,
        "Subject": subject if parent is None else f"Re: {subject}",
        "Date": formatdate(START + 600 * number),
        "Message-ID": f"<{number}@example.org>",
        "In-Reply-To": None if parent is None else f"<{parent}@example.org>",
        "Content-Type": "text/plain; charset=utf-8",
        **{name.replace("_", "-"): value for name, value in headers.items()},
    }
    block = "".join(f"{name}: {value}\n" for name, value in lines.items() if value is not None)
    return "From MAILER-DAEMON Mon Mar  4 10:00:00 2024\n" + block + "\n" + body.replace("\nFrom ", "\n>From ") + "\n\n"


def quoting(text, who="Alice Ames <alice@example.org>"):
    return f"On Mon, 4 Mar 2024, {who} wrote:\n" + "".join(f"> {line}\n" for line in text.splitlines())


def exchange(number, subject, question, answer, *, asker="Alice Ames <alice@example.org>", **headers):
    """A question and Bob's answer, which quotes it."""
    reply = f"{answer}\n\n{quoting(question, asker)}"
    return letter(number, question, subject=subject, sender=asker, **headers) + letter(
        number + 1, reply, subject=subject, sender="Bob Berg <bob@example.org>", parent=number
    )


def slack_export(path, channels, groups=None):
    """Each is a mapping from a channel's name to its messages."""
    users = [{"id": "U1", "profile": {"email": "alice@example.org", "real_name": "Alice Ames"}}, {"id": "U2"}]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as export:
        export.writestr("users.json", json.dumps(users))
        for listing, rooms in (("channels.json", channels), ("groups.json", groups or {})):
            export.writestr(listing, json.dumps([{"id": f"C{name.upper()}", "name": name} for name in rooms]))
            for name, messages in rooms.items():
                export.writestr(f"{name}/2024-03-04.json", json.dumps(messages))
    return path


def varied_list(count, seed=1):
    """Threads of one to three mails: a bundled question in a setting of its own, often with a log, and replies."""
    chance = random.Random(seed)
    causes, threads = load_catalogue().causes, bundled_threads()
    names = ["".join(chance.choices("bdfgklmnprstvaeiou", k=chance.randint(5, 9))) for _ in range(20_000)]
    logs = (samples.daemon_log, samples.dagman_log, samples.event_log)
    for number in range(0, 3 * count, 3):
        thread = chance.choice(threads)
        user, group, program, folder = chance.sample(names, 4)
        asker = f"{user.title()} <{user}@{group}.example.org>"
        subject = f"[users] {' '.join(thread.text.split()[: chance.randint(3, 8)])} ({program})"
        log = chance.choice(logs)(chance.randrange(300, 3000), chance.random()) if chance.random() < 0.4 else ""
        question = f"Hi all,\n\nWe in the {group} group run {program} from {folder}.\n{thread.text}\n\n{log}\n\n{user}"
        yield letter(number, question, subject=subject, sender=asker)
        if chance.random() < 0.85:
            cause = causes.get(thread.cause)
            advice = [step.text for step in cause.all_steps()] if cause else []
            answer = fill(chance.choice([*advice, "Could you send the whole log?"]), {})
            helper = f"{chance.choice(names[:50])}@example.org"
            yield letter(
                number + 1, f"{answer}\n\n{quoting(question, asker)}", subject=subject, sender=helper, parent=number
            )
            if chance.random() < 0.5:
                thanks = chance.choice(["Thanks, that fixed it.", "It works now!", "No luck, I am afraid."])
                yield letter(
                    number + 2,
                    f"{thanks}\n\n{quoting(answer, helper)}",
                    subject=subject,
                    sender=asker,
                    parent=number + 1,
                )
