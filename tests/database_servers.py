"""Throwaway PostgreSQL and MariaDB servers on loopback, from Debian's packages.

with postgresql() as server:
    address = server.create_database("shop")
    load_tables(address, {"orders": frame})
"""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import sqlalchemy as sa

USER = "analyst"
PASSWORD = "Tr0ub@d/or:%s3cret"
"""It has the characters that an address must encode."""
DRIVERS = {"postgresql": "postgresql+psycopg", "mysql": "mysql+pymysql"}


class MissingProgram(Exception):
    pass


@dataclass(frozen=True)
class Server:
    scheme: str
    port: int
    first_database: str

    def address(self, database, password=PASSWORD):
        """As a user would type it. With `password=None` it has none."""
        secret = f":{quote(password, safe='')}" if password else ""
        return f"{self.scheme}://{USER}{secret}@127.0.0.1:{self.port}/{database}"

    def create_database(self, name):
        run_sql(self.address(self.first_database), f"CREATE DATABASE {name}")
        return self.address(name)

    def drop_database(self, name):
        force = " WITH (FORCE)" if self.scheme == "postgresql" else ""
        run_sql(self.address(self.first_database), f"DROP DATABASE {name}{force}")


def engine_for(address, **options):
    url = sa.make_url(address)
    url = url.set(drivername=DRIVERS.get(url.drivername, url.drivername))
    return sa.create_engine(url, **{"poolclass": sa.NullPool, **options})


def run_sql(address, *statements):
    """Runs and commits each statement, and returns the last one's rows."""
    with engine_for(address, isolation_level="AUTOCOMMIT").connect() as connection:
        for statement in statements:
            result = connection.execution_options(no_parameters=True).exec_driver_sql(statement)
        return [tuple(row) for row in result] if result.returns_rows else []


def load_tables(address, frames, if_exists="replace"):
    """Stores DataFrames under their names."""
    with engine_for(address).begin() as connection:
        for name, frame in frames.items():
            frame.to_sql(name, connection, index=False, if_exists=if_exists, chunksize=5000)


@contextmanager
def postgresql():
    programs = Path(_program("initdb", *sorted(Path("/usr/lib/postgresql").glob("*/bin")))).resolve().parent
    with _folder("postgres") as (folder, account):
        (folder / "password").write_text(PASSWORD)
        setup = f"-D data -U {USER} --pwfile password -A scram-sha-256 -E UTF8 --locale C --no-sync"
        subprocess.run([programs / "initdb", *setup.split()], check=True, capture_output=True, **account)
        server = Server("postgresql", _free_port(), "postgres")
        options = f"-D data -p {server.port} -h 127.0.0.1 -k {folder} -F -c timezone=UTC"
        with _serving([programs / "postgres", *options.split()], server, signal.SIGQUIT, account):
            yield server


@contextmanager
def mariadb():
    program, installer = _program("mariadbd", Path("/usr/sbin")), _program("mariadb-install-db")
    with _folder("mysql") as (folder, account):
        shared = ["--no-defaults", f"--datadir={folder}/data", "--innodb-log-file-size=8M"]
        shared += ["--innodb-flush-method=nosync", "--skip-name-resolve"]
        subprocess.run([installer, *shared, "--skip-test-db"], check=True, capture_output=True, **account)
        grant = f"GRANT ALL ON *.* TO '{USER}'@'%' IDENTIFIED BY '{PASSWORD}' WITH GRANT OPTION;\n"
        (folder / "start.sql").write_text(grant)
        server = Server("mysql", _free_port(), "mysql")
        options = f"--port={server.port} --bind-address=127.0.0.1 --socket={folder}/socket"
        options += f" --init-file={folder}/start.sql --character-set-server=utf8mb4"
        with _serving([program, *shared, *options.split()], server, signal.SIGKILL, account):
            yield server


def _program(name, *folders):
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, folders)]))
    if not found:
        raise MissingProgram(f"{name} is not installed.")
    return found


@contextmanager
def _folder(owner):
    """A folder, and how to start a process in it. Neither server runs as root."""
    with tempfile.TemporaryDirectory(prefix=f"nbagents-{owner}-") as folder:
        if os.geteuid() == 0:
            shutil.chown(folder, owner)
        yield Path(folder), {"cwd": folder, "user": owner if os.geteuid() == 0 else None}


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def _serving(command, server, stop, account):
    log = Path(account["cwd"], "log")
    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output, **account) as process,
    ):
        try:
            deadline = time.monotonic() + 120
            while not _answers(server):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"The server didn't start:\n{log.read_text()}")
                time.sleep(0.1)
            yield
        finally:
            process.send_signal(stop)


def _answers(server):
    try:
        return bool(run_sql(server.address(server.first_database), "SELECT 1"))
    except sa.exc.OperationalError:
        return False
