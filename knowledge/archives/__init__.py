"""Reads a site's archives: mbox, Maildir, saved mails, MHonArc pages and Slack exports."""

from knowledge.archives.entries import ChatMessage, Damage, Entry, Mail
from knowledge.archives.walking import read_archives

__all__ = ["ChatMessage", "Damage", "Entry", "Mail", "read_archives"]
