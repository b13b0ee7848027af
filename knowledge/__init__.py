"""Reads posts and knows HTCondor. No network, no database."""
