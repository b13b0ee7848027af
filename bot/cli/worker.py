import typer

from bot.cli.options import Config, DataDir, reporting_errors
from bot.service import Service, run
from bot.settings import load_settings

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def worker(data_dir: DataDir = None, config: Config = None) -> None:
    """Diagnose posts and send replies beside `condorbot serve`, on the same database. It listens on no port."""
    with reporting_errors():
        run(Service(load_settings(config, data_dir=data_dir), listen=False))
