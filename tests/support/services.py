"""Real PostgreSQL, Redis and S3 servers for tests, on loopback ports and throw-away folders.

`python -m tests.support.services postgres -- COMMAND...` runs a command with TEST_DATABASE_URL set.
"""

import argparse
import itertools
import json
import os
import pwd
import shutil
import signal
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path
from urllib.parse import urlsplit

import boto3
import botocore.config
import botocore.exceptions
import psycopg
import pytest
import redis

from tests.support import needs
from tests.support.servers import Process, eventually, free_port, is_listening

HOST = "127.0.0.1"
_numbers = itertools.count(1)


class Service:
    """Use one in a `with` statement. It keeps its port and its data over `stop` and `start`."""

    stop_signal = signal.SIGTERM

    def __enter__(self):
        self.port = free_port()
        # Not under pytest's folder, which only its owner may enter.
        self.folder = Path(tempfile.mkdtemp(prefix="crashboard-service-"))
        self.process = None
        try:
            self.process = self.prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        if self.process and self.process.popen:
            self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        self.process.start()
        eventually(lambda: self.process.popen.poll() is not None or self.is_ready())
        assert self.process.popen.poll() is None, self.process.output

    def stop(self):
        self.process.stop(self.stop_signal)

    def _process(self, *command, **options):
        return Process(list(map(str, command)), self.folder / "log", cwd=self.folder, **options)


class Postgres(Service):
    #: Its "fast" shutdown, which does not wait for clients.
    stop_signal = signal.SIGINT

    def prepare(self):
        programs, owner = _postgres_programs(), {}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            owner = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
        options = "--username=crashboard --auth=trust --encoding=UTF8 --locale=C.UTF-8 --no-sync"
        subprocess.run(
            [programs / "initdb", "--pgdata=data", *options.split()],
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            check=True,
            **owner,
        )
        return self._process(
            *(programs / "postgres", "-D", "data", "-h", HOST, "-p", self.port),
            *("--unix-socket-directories=", "--fsync=off", "--max-connections=200"),
            **owner,
        )

    def is_ready(self):
        try:
            psycopg.connect(self.url()).close()
        except psycopg.OperationalError:
            return False
        return True

    def url(self, database="postgres"):
        return f"postgres://crashboard@{HOST}:{self.port}/{database}"

    def new_database(self):
        return new_postgres_database(self.url())


def new_postgres_database(url):
    """Create an empty database on the server of `url`, and return the settings for it."""
    name = f"crashboard_{uuid.uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return {"DATABASE_URL": urlsplit(url)._replace(path=name).geturl()}


class Redis(Service):
    """It saves nothing, so a restart loses every message."""

    def prepare(self):
        program = needs.program("redis-server", "valkey-server")
        return self._process(program, "--bind", HOST, "--port", self.port, "--save", "")

    def is_ready(self):
        return is_listening(self.port)

    def flush(self):
        with redis.Redis(HOST, self.port) as client:
            client.flushall()

    def new_broker(self):
        self.flush()
        return {"CELERY_BROKER_URL": f"redis://{HOST}:{self.port}/0"}


class S3(Service):
    """SeaweedFS, which checks signatures as Amazon does."""

    KEY, SECRET, REGION, BUCKET = "test-key", "test-secret", "us-east-1", "builds"
    #: It takes its time over leaving a cluster.
    stop_signal = signal.SIGKILL

    def prepare(self):
        credentials = [{"accessKey": self.KEY, "secretKey": self.SECRET}]
        actions = ["Admin", "Read", "Write", "List"]
        identity = {"name": "test", "credentials": credentials, "actions": actions}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        parts = ("master", "volume", "filer")
        ports = [*(f"{part}.port" for part in parts), *(f"{p}.port.grpc" for p in (*parts, "s3"))]
        return self._process(
            *(_weed(), "server", "-dir=.", f"-ip={HOST}", f"-ip.bind={HOST}"),
            *("-master.telemetry=false", "-master.volumeSizeLimitMB=256", "-master.peers=none"),
            *("-volume.max=32", "-volume.minFreeSpace=0", "-filer.localSocket=filer.sock"),
            *("-s3", f"-s3.port={self.port}", "-s3.config=s3.json", "-s3.localSocket=s3.sock"),
            "-s3.port.iceberg=0",
            *(f"-{name}={free_port()}" for name in ports),
        )

    def is_ready(self):
        if not is_listening(self.port):
            return False
        client = self._client()
        try:
            if not client.list_buckets()["Buckets"]:
                client.create_bucket(Bucket=self.BUCKET)
            client.put_object(Bucket=self.BUCKET, Key="ready", Body=b"ready" * 1000)
        except (botocore.exceptions.BotoCoreError, botocore.exceptions.ClientError):
            return False
        return True

    def new_storage(self):
        """Return the settings for an empty prefix of the bucket."""
        place = f"s3://{self.BUCKET}/site-{next(_numbers)}"
        return {
            "CRASHBOARD_STORAGE_URL": f"{place}?endpoint_url=http://{HOST}:{self.port}",
            "AWS_ACCESS_KEY_ID": self.KEY,
            "AWS_SECRET_ACCESS_KEY": self.SECRET,
            "AWS_DEFAULT_REGION": self.REGION,
            "AWS_EC2_METADATA_DISABLED": "true",
            "no_proxy": HOST,
        }

    def files(self, settings):
        """List the names under the prefix of those settings."""
        prefix = settings["CRASHBOARD_STORAGE_URL"].partition("?")[0].rpartition("/")[2] + "/"
        found = self._client().list_objects_v2(Bucket=self.BUCKET, Prefix=prefix)
        return [entry["Key"].removeprefix(prefix) for entry in found.get("Contents", [])]

    def _client(self):
        return boto3.client(
            "s3",
            endpoint_url=f"http://{HOST}:{self.port}",
            aws_access_key_id=self.KEY,
            aws_secret_access_key=self.SECRET,
            region_name=self.REGION,
            config=botocore.config.Config(proxies={}, retries={"max_attempts": 0}),
        )


def _postgres_programs():
    # Debian keeps the server's programs off the PATH.
    installed = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    newest = sorted(installed, key=lambda path: float(path.parts[-3]))[-1:]
    return Path(needs.program("initdb", *map(str, newest))).resolve().parent


def _weed():
    prefix = needs.CACHE / "seaweedfs"
    places = ("weed", str(prefix / "bin" / "weed"))
    with needs.cache_lock("seaweedfs"):
        if not any(map(shutil.which, places)) and shutil.which("micromamba"):
            install = ["create", "--yes", "--quiet", "--prefix", prefix, "-c", "conda-forge"]
            subprocess.run(["micromamba", *install, "seaweedfs"])
    return needs.program(*places)


def main():
    parser = argparse.ArgumentParser(description="Run a command beside a new PostgreSQL server.")
    parser.add_argument("service", choices=["postgres"])
    parser.add_argument("command", nargs="+")
    command = parser.parse_args().command
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with Postgres() as postgres:
            return subprocess.call(command, env=os.environ | {"TEST_DATABASE_URL": postgres.url()})
    except (pytest.skip.Exception, pytest.fail.Exception) as missing:
        return f"PostgreSQL cannot start: it {missing}"


if __name__ == "__main__":
    sys.exit(main())
