"""What keeps a site running: checks, logs, metrics, backups and retention."""
