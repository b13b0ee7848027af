"""One blueprint a module. Each is listed in `bot.web.app.BLUEPRINTS`."""
