"""A tombstone_NN.pb file."""

from tests.benchmarks.whole_reports.process import NAME
from tests.ingest.formats.samples import message


def write(process):
    signal = [(1, 11), (2, "SIGSEGV"), (3, 2), (4, "SEGV_ACCERR"), (8, 1)]
    fields = [
        (1, 1),
        (2, process.fingerprint),
        (4, f"{process.time:%Y-%m-%d %H:%M:%S.%f}000+0000"),
        (5, process.pid),
        (6, process.threads[0].tid),
        (9, NAME),
        (10, message(*signal, (9, process.fault_address))),
    ]
    fields += [(16, thread_entry(process, thread)) for thread in process.threads]
    fields += [(17, mapping(*each)) for each in process.mappings]
    if process.log:
        lines = [(2, logged(process.pid, *line)) for line in process.log]
        fields.append((18, message((1, "main"), *lines)))
    fields += [(19, message((1, fd), (2, path))) for fd, path in enumerate(process.files)]
    return b"".join(map(message, fields))


def thread_entry(process, thread):
    fields = [(1, thread.tid), (2, thread.name)]
    fields += [(3, message((1, name), (2, value))) for name, value in thread.registers.items()]
    fields += [(4, frame(process, thread, call)) for call in thread.calls]
    if thread is process.threads[0]:
        for register, (address, content) in process.dumps.items():
            fields.append((5, message((1, register), (3, address), (4, content))))
    return message((1, thread.tid), (2, message(*fields)))


def frame(process, thread, call):
    return message(
        (1, call.pc),
        (2, process.libraries[call.library] + call.pc),
        (3, thread.registers["sp"]),
        (4, call.function),
        (5, call.offset),
        (6, call.library.path),
        (8, call.library.build_id),
    )


def mapping(start, size, access, name, build_id):
    flags = [(number, 1) for number, letter in enumerate(access, 4) if letter != "-"]
    return message((1, start), (2, start + size), *flags, (7, name), (8, build_id))


def logged(pid, time, tid, tag, text):
    stamp = f"{time:%m-%d %H:%M:%S.%f}"[:-3]
    return message((1, stamp), (2, pid), (3, tid), (4, 4), (5, tag), (6, text))
