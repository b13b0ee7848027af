"""The limits on input. Each is well above what people really send."""

MB = 1 << 20

MAX_MESSAGE_BYTES = 32 * MB
MAX_MESSAGE_LINES = 2_000_000
MAX_FILE_BYTES = 2048 * MB
MAX_UNPACKED_BYTES = 256 * MB
MAX_HTML_BYTES = 8 * MB
MAX_HEADER_BYTES = MB // 4
MAX_MIME_DEPTH = 20
MAX_FILES = 200
"""Attachments and files in archives, for one post."""
MAX_ARCHIVE_DEPTH = 3
MAX_SUBJECT_CHARACTERS = 1000

WHOLE_TEXT_CHARACTERS = 8 * MB
"""A post keeps this much text whole. Of logs beyond it, it keeps both ends and the lines around each clue."""
