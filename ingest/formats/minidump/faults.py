"""Naming a minidump's exception as a tombstone or an Apple report would."""

from struct import Struct
from typing import NamedTuple

from ingest.crash import Crash
from ingest.formats.fields.signals import (
    ACCESS_CODES,
    DARWIN_SIGNALS,
    LINUX_SIGNALS,
    MACH_EXCEPTIONS,
)
from ingest.formats.minidump.container import Container, MinidumpError, Stream

EXCEPTION = Struct("<I4xII8xQI4xQQ104xII")

#: The codes of a signal that an instruction caused. They count from 1.
FAULT_CODES = {
    "SIGILL": "ILLOPC ILLOPN ILLADR ILLTRP PRVOPC PRVREG COPROC BADSTK",
    "SIGTRAP": "BRKPT TRACE BRANCH HWBKPT",
    "SIGBUS": "ADRALN ADRERR OBJERR MCEERR_AR MCEERR_AO",
    "SIGFPE": "INTDIV INTOVF FLTDIV FLTOVF FLTUND FLTRES FLTINV FLTSUB",
    "SIGSEGV": "MAPERR ACCERR BNDERR PKUERR ACCADI ADIDERR ADIPERR MTEAERR MTESERR CPERR",
    "SIGSYS": "SECCOMP",
}
#: The codes of any signal, as unsigned numbers. Those with the top bit say that it was sent.
SENDER_CODES = {0x80: "SI_KERNEL", 0xFFFFFFFF: "SI_QUEUE", 0xFFFFFFFA: "SI_TKILL"}
SENT = 0x80000000

EXC_SOFTWARE, EXC_CRASH, EXC_SOFT_SIGNAL = 5, 10, 0x10003
#: The signal that Darwin makes of each exception.
MACH_SIGNALS = {
    "EXC_BAD_ACCESS": "SIGBUS",
    "EXC_BAD_INSTRUCTION": "SIGILL",
    "EXC_ARITHMETIC": "SIGFPE",
    "EXC_BREAKPOINT": "SIGTRAP",
}
#: Breakpad's codes under EXC_SOFTWARE. The last is an uncaught NSException.
SOFTWARE_SIGNALS = {
    0x10000: "SIGSYS",
    0x10001: "SIGPIPE",
    0x10002: "SIGABRT",
    0xDEADC0DE: "SIGABRT",
}
#: Crashpad's "CPnx".
NS_EXCEPTION = 0x43506E78
#: Linux's -1, and Crashpad's "CPsx".
REQUESTED = (0xFFFFFFFF, 0x43507378)


class Fault(NamedTuple):
    thread_id: int
    #: A signal or a Mach exception, and its code.
    kind: int
    code: int
    address: int
    #: Crashpad keeps the Mach exception as it was raised, and its first code, in parameters.
    parameter_count: int
    raised_kind: int
    raised_code: int
    context_size: int
    context_offset: int


def read_fault(dump: Container) -> Fault:
    record = dump.stream_record(Stream.EXCEPTION, EXCEPTION)
    if record is None and dump.is_cut_off:
        raise MinidumpError("The minidump is cut off before its exception.")
    if record is None:
        raise MinidumpError("The minidump has no exception: it shows a process that did not crash.")
    fault = Fault(*record)
    if fault.kind in REQUESTED:
        raise MinidumpError("The minidump was requested by an app that did not crash.")
    return fault


def set_linux_fault(crash: Crash, fault: Fault) -> None:
    crash.signal = LINUX_SIGNALS.get(fault.kind, f"signal {fault.kind}")
    codes = FAULT_CODES.get(crash.signal, "").split()
    if 1 <= fault.code <= len(codes):
        crash.code = f"{crash.signal.removeprefix('SIG')}_{codes[fault.code - 1]}"
    else:
        crash.code = SENDER_CODES.get(fault.code)
    # Code 0 is that of kill(), but old Breakpad writes it for every signal.
    if codes and not fault.code & SENT:
        crash.fault_address = fault.address


def set_apple_fault(crash: Crash, fault: Fault) -> None:
    if fault.kind == EXC_SOFT_SIGNAL:
        crash.signal = DARWIN_SIGNALS.get(fault.code)
    elif fault.kind == NS_EXCEPTION:
        crash.signal = "SIGABRT"
    elif fault.kind == EXC_SOFTWARE and fault.code in SOFTWARE_SIGNALS:
        crash.signal = SOFTWARE_SIGNALS[fault.code]
    else:
        crash.exception = MACH_EXCEPTIONS.get(fault.kind)
        crash.signal = _signal_of_mach_exception(crash.exception, fault)
    if crash.exception is None:
        is_access = crash.signal in ("SIGSEGV", "SIGBUS")
        crash.exception = "EXC_BAD_ACCESS" if is_access else "EXC_CRASH"
    elif crash.exception == "EXC_BAD_ACCESS":
        crash.code = ACCESS_CODES.get(str(fault.code))
    if crash.exception == "EXC_BAD_ACCESS":
        crash.fault_address = fault.address


def _signal_of_mach_exception(exception: str | None, fault: Fault) -> str | None:
    if fault.parameter_count >= 2 and fault.raised_kind == EXC_CRASH:
        return DARWIN_SIGNALS.get(fault.raised_code >> 24 & 0xFF)
    if (
        exception == "EXC_BAD_ACCESS"
        and ACCESS_CODES.get(str(fault.code)) == "KERN_INVALID_ADDRESS"
    ):
        return "SIGSEGV"
    return MACH_SIGNALS.get(exception or "")
