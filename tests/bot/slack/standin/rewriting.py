"""What Slack does to text between the keyboard and an app."""

import re

_TOKEN = re.compile(
    r"(?P<mention>@U[A-Z]+\b)"
    r"|(?P<url>\b[a-z]+://[^\s<>|\"`]*[\w/])"
    r"|(?P<mail>\b[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}\b)"
    r"|(?P<host>(?<![\w/.-])[\w-]+(?:\.[\w-]+)*\.(?:org|edu|com|sh|py)\b)"
    r"|(?P<broadcast>@(?:here|channel)\b)"
    r"|[&<>]"
)


def escaped(text):
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def rewritten(text):
    """Entities, links and mentions, inside code fences too."""

    def rewrite(match):
        word = escaped(match[0])
        forms = {
            "mention": f"<{word}>",
            "url": f"<{word}>",
            "mail": f"<mailto:{word}|{word}>",
            "host": f"<http://{word}|{word}>",
            "broadcast": f"<!{word[1:]}>",
        }
        return forms.get(match.lastgroup, word)

    return _TOKEN.sub(rewrite, text)
