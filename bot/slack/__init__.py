"""The Slack channel. `listener` stores and acknowledges what Slack sends, and `channel` does the rest."""

NAME = "slack"
