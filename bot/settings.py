"""Settings: command-line options over CONDORBOT_* variables over one TOML file.

A part of the service has a section, and `[relay] host` is CONDORBOT_RELAY_HOST. So a section's name is one word.
"""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import platformdirs
import pydantic_settings
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    FilePath,
    HttpUrl,
    SecretStr,
    StringConstraints,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_core import ErrorDetails
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

PREFIX = "CONDORBOT_"
CONFIG_VARIABLE = "CONDORBOT_CONFIG"
SETTINGS_FILE = "condorbot.toml"
# Read by the commands that need no service.
OTHER_VARIABLES = {CONFIG_VARIABLE, "CONDORBOT_CACHE_DIR"}

Port = Annotated[int, Field(ge=0, le=65535)]
Address = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, pattern=r"^[^@\s<>]+@[^@\s<>]+$")]
SlackChannelId = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[CG][A-Z0-9]+$")]
SlackMemberId = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[UW][A-Z0-9]+$")]


class SettingsError(Exception):
    """The message names each unknown or wrong setting, and never its value."""


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


class DatabaseSettings(Section):
    url: SecretStr | None = None

    @field_validator("url")
    @classmethod
    def _is_postgresql(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not url.get_secret_value().startswith(("postgresql://", "postgres://", "postgresql+psycopg://")):
            raise ValueError("must start with postgresql://; leave it out for SQLite in the data directory")
        return url


class WorkerSettings(Section):
    lease_seconds: float = Field(default=30, gt=0)
    poll_seconds: float = Field(default=0.2, gt=0)
    retry_seconds: float = Field(default=30, gt=0)
    give_up_hours: float = Field(default=96, gt=0)


class RetentionSettings(Section):
    days: int | None = Field(default=None, ge=1)


class LogSettings(Section):
    format: Literal["text", "json"] = "text"
    level: Literal["info", "warning", "error"] = "info"


class PolicySettings(Section):
    per_sender_per_day: int = Field(default=5, ge=0)
    per_hour: int = Field(default=20, ge=0)


class VenuePolicy(Section):
    """How freely the bot speaks at one venue: a list, an address or a chat channel."""

    mode: Literal["draft", "auto"] = "draft"
    threshold: float = Field(default=0.9, ge=0, le=1)
    delay_minutes: float = Field(default=0, ge=0)
    send_questions: bool = True


class MailAddress(VenuePolicy):
    address: Address


class MailingList(MailAddress):
    public: bool = False


class MailSettings(Section):
    name: str = Field(default="HTCondor help", pattern=r"^[^\r\n]*$")
    addresses: tuple[MailAddress, ...] = Field(default=(MailAddress(address="help@localhost"),), min_length=1)
    lists: tuple[MailingList, ...] = ()

    @model_validator(mode="after")
    def _addresses_are_distinct(self) -> Self:
        addresses = [venue.address for venue in (*self.addresses, *self.lists)]
        if len(set(addresses)) < len(addresses):
            raise ValueError("an address stands more than once under addresses and lists")
        return self


class SmtpSettings(Section):
    enabled: bool = True
    host: str = "127.0.0.1"
    port: Port = 8025
    lmtp_port: Port | None = None
    certificate: FilePath | None = None
    key: FilePath | None = None
    require_tls: bool = False
    max_connections: int = Field(default=100, ge=1)
    max_per_minute: int = Field(default=6000, ge=1)

    @model_validator(mode="after")
    def _tls_has_a_certificate(self) -> Self:
        if (self.require_tls or self.key) and not self.certificate:
            raise ValueError("require_tls and key need a certificate")
        return self


class HttpSettings(Section):
    host: str = "127.0.0.1"
    port: Port = 8080
    url: str = Field(default="", pattern=r"^(https?://[^\s?#]+)?$")
    trusted_proxy: str | None = None


class LearningSettings(Section):
    refresh_seconds: float = Field(default=10, gt=0)
    retrain_minutes: float = Field(default=60, ge=0)
    max_threads: int = Field(default=3000, ge=1)


class MailServer(Section):
    """A server that the bot connects to."""

    host: str | None = None
    security: Literal["starttls", "tls", "none"] = "starttls"
    ca_file: FilePath | None = None
    username: str | None = None
    password: SecretStr | None = None

    @model_validator(mode="after")
    def _login_is_whole_and_private(self) -> Self:
        if (self.username is None) != (self.password is None):
            raise ValueError("username and password go together")
        if self.password and self.security == "none" and self.host not in ("localhost", "127.0.0.1", "::1"):
            raise ValueError('security = "none" would send the password over the network in the clear')
        return self


class RelaySettings(MailServer):
    port: Port | None = None


class ImapSettings(MailServer):
    security: Literal["starttls", "tls", "none"] = "tls"
    port: Port | None = None
    folder: str = "INBOX"
    poll_seconds: float = Field(default=30, gt=0)

    @model_validator(mode="after")
    def _has_a_login(self) -> Self:
        if self.host and not self.username:
            raise ValueError("a mailbox needs a username and a password")
        return self


class SlackVenue(VenuePolicy):
    """A channel where the bot answers unasked."""

    id: SlackChannelId
    mode: Literal["draft", "auto"] = "auto"
    send_questions: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_bare_id(cls, value: Any) -> Any:
        return {"id": value} if isinstance(value, str) else value


class SlackSettings(Section):
    bot_token: SecretStr | None = None
    app_token: SecretStr | None = None
    signing_secret: SecretStr | None = None
    api_url: HttpUrl = HttpUrl("https://slack.com/api/")
    channels: tuple[SlackVenue, ...] = ()
    staff: tuple[SlackMemberId, ...] = ()
    staff_channel: SlackChannelId | None = None
    incident_tickets: int = Field(default=3, ge=2)

    @field_validator("bot_token", "app_token", "signing_secret")
    @classmethod
    def _is_one_word(cls, secret: SecretStr | None) -> SecretStr | None:
        word = secret.get_secret_value().strip() if secret else ""
        if not re.fullmatch(r"[!-~]*", word):
            raise ValueError("holds a space or another character that Slack's tokens never have")
        return SecretStr(word) if word else None

    @model_validator(mode="after")
    def _tokens_go_together(self) -> Self:
        if self.bot_token and not (self.app_token or self.signing_secret):
            raise ValueError("SLACK_BOT_TOKEN needs SLACK_APP_TOKEN (Socket Mode) or SLACK_SIGNING_SECRET (HTTP)")
        if not self.bot_token and (self.app_token or self.signing_secret):
            raise ValueError("SLACK_BOT_TOKEN is not set")
        return self


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX,
        env_nested_delimiter="_",
        env_nested_max_split=1,
        env_ignore_empty=True,
        extra="forbid",
        frozen=True,
        hide_input_in_errors=True,
    )

    data_dir: Path = Field(default_factory=lambda: platformdirs.user_data_path("condorbot"))
    site_dir: Path | None = None
    database: DatabaseSettings = DatabaseSettings()
    worker: WorkerSettings = WorkerSettings()
    retention: RetentionSettings = RetentionSettings()
    log: LogSettings = LogSettings()
    policy: PolicySettings = PolicySettings()
    learning: LearningSettings = LearningSettings()
    mail: MailSettings = MailSettings()
    smtp: SmtpSettings = SmtpSettings()
    http: HttpSettings = HttpSettings()
    imap: ImapSettings = ImapSettings()
    relay: RelaySettings = RelaySettings()
    slack: SlackSettings = SlackSettings()

    @field_validator("data_dir", "site_dir")
    @classmethod
    def _expand_home(cls, path: Path | None) -> Path | None:
        return path and path.expanduser()

    @property
    def site(self) -> Path:
        """The folder of the site's own causes and templates. It need not exist."""
        return self.site_dir or self.data_dir / "site"


def load_settings(config: Path | None = None, **options: Any) -> Settings:
    """`options` are the command line's, shaped like the file: `smtp={"port": 0}`. None means not given."""
    options = _given(options)
    path = settings_file(config, options.get("data_dir"))
    from_file = _read_file(path) if path else {}

    class LayeredSettings(Settings):
        @classmethod
        def settings_customise_sources(
            cls,
            settings_cls: type[BaseSettings],
            init_settings: PydanticBaseSettingsSource,
            env_settings: PydanticBaseSettingsSource,
            dotenv_settings: PydanticBaseSettingsSource,
            file_secret_settings: PydanticBaseSettingsSource,
        ) -> tuple[PydanticBaseSettingsSource, ...]:
            layers = (pydantic_settings.InitSettingsSource(settings_cls, each) for each in (_from_slack(), from_file))
            return init_settings, env_settings, *layers

    if unknown := _unknown_variables():
        raise SettingsError("\n".join(f"{name}: no such setting" for name in unknown))
    try:
        return LayeredSettings(**options)
    except ValidationError as error:
        raise SettingsError("\n".join(map(_describe, error.errors()))) from None
    except pydantic_settings.SettingsError as error:
        raise SettingsError(f"{error}: a list in a variable is written as JSON") from None


def _given(options: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: _given(value) if isinstance(value, dict) else value
        for name, value in options.items()
        if value is not None
    }


def _from_slack() -> dict[str, Any]:
    """The variables that Slack's own guides name."""
    names = ("bot_token", "app_token", "signing_secret")
    return {"slack": {name: value for name in names if (value := os.environ.get(f"SLACK_{name.upper()}"))}}


def settings_file(config: Path | None, data_dir: Path | None) -> Path | None:
    """The file in use, given the command line's options."""
    if named := config or os.environ.get(CONFIG_VARIABLE):
        return Path(named)
    folder = data_dir or os.environ.get(f"{PREFIX}DATA_DIR") or platformdirs.user_data_path("condorbot")
    path = Path(folder).expanduser() / SETTINGS_FILE
    return path if os.access(path, os.F_OK) else None


def _read_file(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SettingsError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise SettingsError(f"{path}: a TOML file must be saved as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"{path}: {error}") from None


def _unknown_variables() -> list[str]:
    known = set(OTHER_VARIABLES)
    for name, field in Settings.model_fields.items():
        keys = getattr(field.annotation, "model_fields", None)
        known.update(f"{PREFIX}{path}".upper() for path in ([f"{name}_{key}" for key in keys] if keys else [name]))
    return sorted(name for name in os.environ if name.upper().startswith(PREFIX) and name.upper() not in known)


def _describe(error: ErrorDetails) -> str:
    problem = "no such setting" if error["type"] == "extra_forbidden" else error["msg"].removeprefix("Value error, ")
    return f"{'.'.join(map(str, error['loc']))}: {problem}"
