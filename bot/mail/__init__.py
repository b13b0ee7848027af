"""The mail channel: SMTP, LMTP and IMAP in, the site's relay out."""

NAME = "mail"
