"""Opening the database: SQLite in the home folder, or PostgreSQL by URL."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path, PurePath
from typing import Any

from sqlalchemy import (
    URL,
    Connection,
    Engine,
    Executable,
    NullPool,
    Table,
    create_engine,
    event,
    func,
    inspect,
    make_url,
    select,
    text,
)
from sqlalchemy.exc import ArgumentError, DBAPIError

from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home
from kalbhav.runtime.settings import load_settings
from kalbhav.state.schema import REVISIONS

Row = dict[str, Any]

_WAIT_SECONDS = 15
_URL_FORM = "postgresql://user:password@host/database, with any @, : or / in the password percent-encoded"


class Database:
    def __init__(self, home: Home, *, in_file: bool = False) -> None:
        """`in_file` takes the home's SQLite file, whatever the settings say."""
        url = "" if in_file else load_settings(home).database_url.get_secret_value()
        self._file = home.database
        self._server = _server_url(url) if url else None

    def read(self, query: Executable) -> list[Row]:
        """Creates nothing: a database that does not exist yet has no rows."""
        with self.reading() as connection:
            return [row._asdict() for row in connection.execute(query)] if connection else []

    def newest(self, table: Table, *conditions: Any) -> Row | None:
        rows = self.read(select(table).where(*conditions).order_by(table.c.number.desc()).limit(1))
        return rows[0] if rows else None

    def append(self, table: Table, **values: Any) -> int:
        """Add a row under the next number, and return that. Writers hold the night's lock, so numbers cannot clash."""
        with self.writing() as connection:
            number = (connection.scalar(select(func.max(table.c.number))) or 0) + 1
            connection.execute(table.insert().values(number=number, **values))
        return number

    @contextmanager
    def reading(self) -> Iterator[Connection | None]:
        if not self._server and not self._file.exists():
            yield None
            return
        with self._transaction("rw") as connection:
            yield connection if self._revision(connection) else None

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction, on a database that is created or migrated first if need be."""
        self._file.parent.mkdir(parents=True, exist_ok=True)
        with self._transaction("rwc") as connection:
            if self._revision(connection) != REVISIONS[-1]:
                _migrate(connection)
            yield connection

    @contextmanager
    def _transaction(self, sqlite_mode: str) -> Iterator[Connection]:
        engine = _server_engine(self._server) if self._server else _file_engine(self._file, sqlite_mode)
        try:
            with engine.begin() as connection:
                yield connection
        except DBAPIError as error:
            raise self._explained(error) from None

    def _revision(self, connection: Connection) -> str | None:
        if not inspect(connection).has_table("alembic_version"):
            return None
        revision = connection.scalar(text("SELECT version_num FROM alembic_version"))
        if revision is not None and revision not in REVISIONS:
            raise KalbhavError(
                f"The database {self._name} has revision {revision}, from a newer kalbhav; this one reads up to "
                f"{REVISIONS[-1]}. Upgrade kalbhav. Nothing was changed."
            )
        return revision

    @property
    def _name(self) -> str:
        return f"{self._server.database} on {self._server.host or 'this machine'}" if self._server else str(self._file)

    def _explained(self, error: DBAPIError) -> KalbhavError:
        cause = str(error.orig).strip().partition("\n")[0]
        if self._server:
            remedy = "Check that the server is running, and the setting database_url."
        elif getattr(error.orig, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            return KalbhavError(
                f"The database {self._name} is damaged: {cause}. Restore a backup, or delete that file and run "
                "`kalbhav daily --no-fetch`. The quotes are not in it."
            )
        else:
            remedy = "Check that the disk has room and that this user may write there."
        return KalbhavError(f"The database {self._name} cannot be used: {cause}. {remedy}")


def _server_url(written: str) -> URL:
    try:
        url = make_url(written)
    except (ArgumentError, ValueError):
        url = None
    # With a bare @ in the password, the rest of it would be shown as the host's name.
    if url is None or url.get_backend_name() not in ("postgres", "postgresql") or written.count("@") > 1:
        raise KalbhavError(f"The setting database_url cannot be used. Write it as {_URL_FORM}, or leave it out.")
    return url.set(drivername="postgresql+psycopg")


@lru_cache(maxsize=8)
def _server_engine(url: URL) -> Engine:
    try:
        return create_engine(url, pool_pre_ping=True, connect_args={"connect_timeout": _WAIT_SECONDS})
    except ImportError:
        raise KalbhavError("PostgreSQL needs its driver. Run: pip install 'kalbhav[postgres]'") from None


def sqlite_address(path: PurePath) -> str:
    """SQLite refuses a host in the address, so the server of a Windows share goes into the path."""
    address = path.as_uri()
    return address if address.startswith("file:///") else address.replace("file://", "file:////", 1)


@lru_cache(maxsize=8)
def _file_engine(path: Path, mode: str) -> Engine:
    """Readers too open the file for writing, as only then can SQLite roll back what a killed writer began."""

    def connect() -> sqlite3.Connection:
        address = f"{sqlite_address(path.absolute())}?mode={mode}"
        return sqlite3.connect(address, uri=True, timeout=_WAIT_SECONDS, isolation_level=None)

    engine = create_engine("sqlite://", creator=connect, poolclass=NullPool)
    # The driver would leave schema changes outside the transaction.
    begin = "BEGIN IMMEDIATE" if mode == "rwc" else "BEGIN"
    event.listen(engine, "begin", lambda connection: connection.exec_driver_sql(begin))
    return engine


def _migrate(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    command.upgrade(config, "head")
