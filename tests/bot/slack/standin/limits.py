"""Slack's documented limits on messages and forms, and its rules for who is pinged. Independent of the bot's code."""

import re

# Not documented, but reported as the size at which msg_blocks_too_long sets in.
MAX_BLOCKS_TEXT = 13_200


def length(text):
    return len(text.encode("utf-16-le")) // 2


def text_objects(node):
    if isinstance(node, dict) and node.get("type") in ("mrkdwn", "plain_text"):
        yield node
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from text_objects(child)


def fits(text_object, limit, types=("mrkdwn", "plain_text")):
    return text_object["type"] in types and text_object["text"].strip() and length(text_object["text"]) <= limit


def is_valid_button(button):
    return (
        fits(button["text"], 75, ["plain_text"]) and 0 < len(button["value"]) <= 2000 and len(button["action_id"]) < 256
    )


def is_valid_block(block):
    elements = block.get("elements", [])
    match block["type"]:
        case "section":
            return fits(block["text"], 3000)
        case "context":
            return 0 < len(elements) <= 10 and all(fits(element, 3000) for element in elements)
        case "actions":
            distinct = len({element["action_id"] for element in elements}) == len(elements)
            return 0 < len(elements) <= 25 and distinct and all(map(is_valid_button, elements))
        case "input":
            labels = all(fits(block[name], 2000, ["plain_text"]) for name in ("label", "hint") if name in block)
            return (
                labels and block["element"].get("max_length", 1) <= 3000 and block["element"].get("max_files", 1) <= 10
            )
    return False


def message_error(message):
    """The error that Slack would answer with, if any."""
    blocks = message.get("blocks", [])
    if not message.get("text", "").strip():
        return "no_text"
    if length(message["text"]) > 4000:
        return "msg_too_long"
    if len(blocks) > 50 or not all(map(is_valid_block, blocks)):
        return "invalid_blocks"
    if sum(length(each["text"]) for each in text_objects(blocks)) > MAX_BLOCKS_TEXT:
        return "msg_blocks_too_long"
    return None


def is_valid_view(view):
    titles = all(fits(view[name], 24, ["plain_text"]) for name in ("title", "submit"))
    blocks = len(view["blocks"]) <= 100 and all(map(is_valid_block, view["blocks"]))
    return titles and blocks and len(view.get("private_metadata", "")) <= 3000


def pings(message):
    """Everyone whom the message would notify."""
    parsed = [{"text": message["text"], "verbatim": not message.get("link_names")}]
    parsed += [each for each in text_objects(message.get("blocks", [])) if each["type"] == "mrkdwn"]
    found = set()
    for each in parsed:
        found.update(re.findall(r"<[@!]([^>|]+)", each["text"]))
        if not each.get("verbatim"):
            found.update(re.findall(r"@(\w+)", each["text"]))
    return found


def has_broken_layout(message):
    """A fence or a code span left open, or a `<` that is no whole link or mention."""
    for each in text_objects(message.get("blocks", [])):
        text = each["text"]
        if "```" in text and not re.fullmatch(r"```\n[^`]+\n```", text):
            return True
        if "```" not in text and any(line.count("`") % 2 for line in text.split("\n")):
            return True
        if re.search(r"[<>]|&(?!amp;|lt;|gt;)", re.sub(r"<(https?://|@U)[^<>]+>", "", text)):
            return True
    return False
