"""A Diagnosis becomes a reply. The wording is in the templates, which a site can override."""

from bot.replies.rendering import render_text, text_to_html

__all__ = ["render_text", "text_to_html"]
