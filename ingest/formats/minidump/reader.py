"""From a minidump to a crash that has its facts, its top frame and the process to walk."""

from datetime import UTC, datetime
from operator import attrgetter

from ingest.crash import Crash, Platform, Trust
from ingest.formats.fields.partial import mark_partial
from ingest.formats.fields.times import EARLIEST_YEAR
from ingest.formats.minidump import faults, process
from ingest.formats.minidump.container import Container, MinidumpError, is_minidump
from ingest.formats.minidump.crashpad import apply_crashpad_info, read_crashpad_info
from ingest.formats.minidump.frames import frame_at
from ingest.formats.minidump.system import System, new_crash, read_system, set_process
from ingest.formats.text_hash import hash_bytes
from symbols.unwind.cpus import CPUS
from symbols.unwind.process import Process, StoppedThread


def read(data: bytes) -> Crash | None:
    """Raise MinidumpError for a minidump that gives no crash."""
    if not is_minidump(data):
        return None
    dump = Container(data)
    system = read_system(dump)
    fault = faults.read_fault(dump)
    crash = new_crash(system)
    if crash.platform is Platform.APPLE:
        faults.set_apple_fault(crash, fault)
    else:
        faults.set_linux_fault(crash, fault)
    _set_dump(crash, dump, system, fault)
    time = datetime.fromtimestamp(dump.timestamp, UTC)
    crash.occurred_at = time if time.year >= EARLIEST_YEAR else None
    info = read_crashpad_info(dump)
    apply_crashpad_info(crash, info)
    crash.identity = hash_bytes(info.report_id.encode() if info.report_id else data).hex()
    if dump.is_cut_off:
        mark_partial(crash, "The minidump is cut off or damaged.")
    return crash


def _set_dump(crash: Crash, dump: Container, system: System, fault: faults.Fault) -> None:
    is_apple = system.platform is Platform.APPLE
    threads = process.read_threads(dump, system.context)
    crashed = _crashed_thread(dump, system, fault, threads)
    modules = process.read_modules(dump, is_apple=is_apple)
    if dump.is_cut_off and not modules:
        raise MinidumpError("The minidump is cut off or damaged: it lacks its list of libraries.")
    set_process(crash, dump, modules)
    crash.tid, crash.thread_name, crash.registers = crashed.id, crashed.name, crashed.registers
    crash.dump = Process(
        arch=system.context.arch,
        is_apple=is_apple,
        modules=sorted(modules, key=attrgetter("address")),
        crashed_thread=crashed,
        other_threads=[each for each in threads if each.id != crashed.id and each.registers],
        memory=process.read_memory(dump),
        fault_address=crash.fault_address,
        is_abort=crash.signal == "SIGABRT",
        executable=process.read_executable_mappings(dump),
        is_cut_off=dump.is_cut_off,  # Last, since reading the rest finds it out.
    )
    pc = crashed.registers[CPUS[system.context.arch].pc]
    crash.frames = [frame_at(crash, pc, crash.dump.module_at(pc), Trust.CONTEXT)]


def _crashed_thread(
    dump: Container, system: System, fault: faults.Fault, threads: list[StoppedThread]
) -> StoppedThread:
    """The exception has the registers at the fault. The thread list may have the handler's."""
    registers = system.context.registers(dump, fault.context_offset, fault.context_size)
    if not registers:
        raise MinidumpError(
            "The minidump is cut off or damaged: it lacks the crashed thread's registers."
        )
    names = {thread.id: thread.name for thread in threads}
    return StoppedThread(fault.thread_id, names.get(fault.thread_id), registers)
