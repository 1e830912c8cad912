"""What a backup's zip file holds."""

from dataclasses import dataclass

FORMAT = 1
MANIFEST = "manifest.json"
SECRET_KEY = "secret_key"


@dataclass
class Manifest:
    format: int
    created_at: str
    #: [app, name] of each applied migration. They give the tables' shape.
    migrations: list[list[str]]
    #: Model label -> the names of the fields in each of its rows.
    tables: dict[str, list[str]]
    #: The names in the storage that rows refer to.
    files: list[str]


def table_member(label: str) -> str:
    return f"tables/{label}.jsonl"


def file_member(name: str) -> str:
    return f"builds/{name}"
