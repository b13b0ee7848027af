"""Learns from a site's archives and from its staff. All that is learned is kept in the database."""
