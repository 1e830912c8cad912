from symbols.models.builds import EVERY_PROJECT, Build, BuildFile, BuildName, Reindexing, Revision
from symbols.models.sources import SourceFile, SourceSet, SourceText
from symbols.models.uploads import BuildUpload, LooseFile
from symbols.models.versions import BuildCommit, BuildVersion, VersionEdit

__all__ = [
    "EVERY_PROJECT",
    "Build",
    "BuildCommit",
    "BuildFile",
    "BuildName",
    "BuildUpload",
    "BuildVersion",
    "LooseFile",
    "Reindexing",
    "Revision",
    "SourceFile",
    "SourceSet",
    "SourceText",
    "VersionEdit",
]
