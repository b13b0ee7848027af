"""Talks and remembers: replies, channels, the store and the command line."""
