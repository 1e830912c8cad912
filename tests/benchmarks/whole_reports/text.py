"""A tombstone_NN file."""

from tests.benchmarks.whole_reports.process import NAME


def write(process):
    crashed, *others = process.threads
    lines = [
        " ".join(["***"] * 16),
        f"Build fingerprint: '{process.fingerprint}'",
        "Revision: '0'",
        "ABI: 'arm64'",
        f"Timestamp: {process.time:%Y-%m-%d %H:%M:%S.%f}000+0000",
        "Process uptime: 312s",
        *heading(process, crashed),
        f"signal 11 (SIGSEGV), code 2 (SEGV_ACCERR), fault addr 0x{process.fault_address:016x}",
        *stack(crashed),
        *memory(process),
    ]
    for thread in others:
        lines += [" ".join(["---"] * 16), *heading(process, thread), *stack(thread)]
    if process.files:
        lines += ["", "open files:"]
        lines += [f"    fd {fd}: {path} (unowned)" for fd, path in enumerate(process.files)]
    if process.log:
        lines += ["--------- log main", *log(process)]
    return "\n".join([*lines, ""]).encode()


def heading(process, thread):
    yield f"Cmdline: {NAME}"
    yield f"pid: {process.pid}, tid: {thread.tid}, name: {thread.name}  >>> {NAME} <<<"
    yield "uid: 10224"


def stack(thread):
    registers = [f"{name:<3} {value:016x}" for name, value in thread.registers.items()]
    for first in range(0, 30, 4):
        yield "    " + "  ".join(registers[:30][first : first + 4])
    yield "    " + "  ".join([*registers[30:], "pst 0000000060001000"])
    yield ""
    yield "backtrace:"
    for number, call in enumerate(thread.calls):
        path, build_id = call.library
        name = f"{call.function}+{call.offset}"
        yield f"      #{number:02} pc {call.pc:016x}  {path} ({name}) (BuildId: {build_id})"


def memory(process):
    for register, (address, content) in process.dumps.items():
        yield ""
        yield f"memory near {register} ([anon:heap arena]):"
        for at in range(0, len(content), 16):
            row = content[at : at + 16]
            letters = "".join(chr(byte) if 32 <= byte < 127 else "." for byte in row)
            yield f"    {address + at:016x} {row[7::-1].hex()} {row[:7:-1].hex()}  {letters}"
    if process.mappings:
        yield ""
        yield f"memory map ({len(process.mappings)} entries):"
    for start, size, access, name, build_id in process.mappings:
        line = f"    {halves(start)}-{halves(start + size - 1)} {access} {0:9x} {size:9x}  {name}"
        yield f"{line} (BuildId: {build_id})" if build_id else line


def halves(address):
    return f"{address >> 32:08x}'{address & 0xFFFFFFFF:08x}"


def log(process):
    for time, tid, tag, text in process.log:
        yield f"{time:%m-%d %H:%M:%S.%f}"[:-3] + f" {process.pid:5} {tid:5} I {tag}: {text}"
