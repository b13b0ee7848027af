"""The triage queue: a server-rendered Flask application. `app.py` lists its pages."""
