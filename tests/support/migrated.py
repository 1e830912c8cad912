"""Copies of a migrated database, since migrating takes longer than most tests of a server."""

import shutil
import subprocess
import sys
import tempfile
import uuid
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

SQLITE_FILE = "crashboard.sqlite3"


def fill(data, url):
    """Give an installation its tables, unless it has some. Without a URL, it is on SQLite."""
    if url:
        _fill_postgres(url)
    elif not (data / SQLITE_FILE).exists():
        shutil.copy(Path(_sqlite_template().name, SQLITE_FILE), data)


def _fill_postgres(url):
    with psycopg.connect(url) as connection:
        if connection.execute("SELECT to_regclass('django_migrations')").fetchone()[0]:
            return
        name = connection.info.dbname
    server = _with_database(url, "postgres")
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
        connection.execute(f"CREATE DATABASE {name} TEMPLATE {_postgres_template(server)}")


@cache
def _sqlite_template():
    folder = tempfile.TemporaryDirectory(prefix="crashboard-template-")
    _migrate(CRASHBOARD_DATA=folder.name)
    return folder


@cache
def _postgres_template(server):
    name = f"template_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    with tempfile.TemporaryDirectory() as folder:
        _migrate(CRASHBOARD_DATA=folder, DATABASE_URL=_with_database(server, name))
    return name


def _migrate(**settings):
    command = [sys.executable, "-m", "crashboard", "migrate", "--verbosity", "0"]
    subprocess.run(command, env=settings, cwd=settings["CRASHBOARD_DATA"], check=True)


def _with_database(url, name):
    return urlsplit(url)._replace(path=name).geturl()
