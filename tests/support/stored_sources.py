"""Reading back one stored source file."""

from symbols.sources.read import read_sources


def read_source(build_id, path):
    return read_sources([(build_id, path)]).get((build_id, path))
