"""What the service remembers, in SQLite or PostgreSQL.

Each module is plain functions over one table. They take a connection from `Database.read` or `Database.write`, so the
caller decides what shares a transaction. Times are seconds since the epoch.
"""
