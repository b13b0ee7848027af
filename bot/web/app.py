"""The application factory."""

from collections.abc import Iterable

from flask import Blueprint, Flask
from jinja2 import StrictUndefined

from bot.store import staff
from bot.web import assets, errors, filters, health, security
from bot.web.context import Backend
from bot.web.pages import account, catalogue, dashboard, inbox, incidents, learning, paste, ticket

MAX_REQUEST_BYTES = 25 * 2**20

# A page that belongs in the menu also gets a line in templates/navigation.html.
BLUEPRINTS = [
    account.blueprint,
    inbox.blueprint,
    ticket.blueprint,
    incidents.blueprint,
    dashboard.blueprint,
    paste.blueprint,
    catalogue.blueprint,
    learning.blueprint,
]


def create_app(backend: Backend, extra: Iterable[Blueprint] = ()) -> Flask:
    """`extra` are the blueprints that exist only under some settings."""
    app = Flask(__package__)
    app.extensions["backend"] = backend
    app.config.update(MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES, MAX_FORM_MEMORY_SIZE=MAX_REQUEST_BYTES)
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True, "undefined": StrictUndefined}
    assets.cache_for_good(app)
    with backend.database.write() as connection:
        security.protect(app, staff.signing_key(connection))
    for blueprint in (errors.blueprint, health.blueprint, filters.blueprint, *BLUEPRINTS, *extra):
        app.register_blueprint(blueprint)
    return app
