"""Column types that behave alike on both databases."""

from typing import Any

import msgspec
from sqlalchemy import BigInteger, Dialect, Integer, LargeBinary, Text, TypeDecorator

SQLITE_PAGE_BYTES = 4096

# SQLite numbers rows only in a column declared INTEGER.
Id = BigInteger().with_variant(Integer(), "sqlite")


class AnyText(TypeDecorator[str]):
    """Text from outside. PostgreSQL refuses NUL, and neither database takes a lone surrogate."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\0", "\ufffd").encode(errors="replace").decode()


class Json(TypeDecorator[Any]):
    """A typed value, such as a Post, stored as JSON."""

    impl = Text
    cache_ok = True

    def __init__(self, shape: Any) -> None:
        super().__init__()
        self.shape = shape
        self._decoder = msgspec.json.Decoder(shape)

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else msgspec.json.encode(value).decode()

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else self._decoder.decode(value)


class ErasableBytes(TypeDecorator[bytes]):
    """Bytes that leave no trace in SQLite's file once deleted.

    `secure_delete` misses the stale copies of a row's head that rebalancing leaves in a b-tree page. A page of padding
    pushes the content into overflow pages, which never move and are zeroed whole.
    """

    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: bytes | None, dialect: Dialect) -> bytes | None:
        return bytes(SQLITE_PAGE_BYTES) + value if value is not None and dialect.name == "sqlite" else value

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> bytes | None:
        return value[SQLITE_PAGE_BYTES:] if value is not None and dialect.name == "sqlite" else value
