"""Reports of apps that the system ended."""

import json

from tests.ingest.formats.samples import APPLE

IMAGES = {
    "Notes": "/private/var/containers/Bundle/Application/X/Notes.app/Notes",
    "libsystem_kernel.dylib": "/usr/lib/system/libsystem_kernel.dylib",
    "CoreFoundation": "/System/Library/Frameworks/CoreFoundation.framework/CoreFoundation",
    "GraphicsServices": "/System/Library/PrivateFrameworks/GraphicsServices.framework/GraphicsServices",
    "CoreML": "/System/Library/Frameworks/CoreML.framework/CoreML",
    "dyld": "/usr/lib/dyld",
}
RUN_LOOP = ["CoreFoundation __CFRunLoopRun", "GraphicsServices GSEventRunModal", "Notes main"]
IDLE = [
    "libsystem_kernel.dylib mach_msg2_trap",
    "CoreFoundation __CFRunLoopServiceMachPort",
    *RUN_LOOP,
]
LOADING = ["CoreML +[MLModel modelWithContentsOfURL:error:]", "Notes Model.load()", *RUN_LOOP]
WATCHDOG_TEXT = (
    "<RBSTerminateContext| domain:10 code:0x8BADF00D explanation:scene-update watchdog "
    "transgression: app<com.example.notes>:812 exhausted real (wall clock) time allowance"
)


def ips(termination, *stacks, triggered=0, signal="SIGKILL"):
    """Each stack is a list of "image function"; with no function, the frame has no name."""
    body = {
        "procName": "Notes",
        "exception": {"type": "EXC_CRASH", "signal": signal},
        "termination": termination,
        "faultingThread": triggered,
        "threads": [{"frames": [_frame(text) for text in stack]} for stack in stacks],
        "usedImages": [
            {"base": (index + 1) << 32, "size": 1 << 20, "path": path, "name": name}
            for index, (name, path) in enumerate(IMAGES.items())
        ],
    }
    return json.dumps(body)


def killed(code, *stacks, **options):
    return ips({"namespace": "FRONTBOARD", "code": code}, *stacks, **options)


def _frame(text):
    image, _, symbol = text.partition(" ")
    return {"imageIndex": list(IMAGES).index(image), "imageOffset": 64, "symbol": symbol}


def text_report(*lines, fault="EXC_CRASH (SIGKILL)"):
    """The sample text report, with these lines below its exception type."""
    start, end = APPLE.index("Exception Type"), APPLE.index("Triggered by")
    return APPLE[:start] + "\n".join([f"Exception Type:  {fault}", *lines, ""]) + APPLE[end:]


def process(name, *states, reason=None, pages=131_072):
    return {"name": name, "pid": 812, "states": states, "rpages": pages, "reason": reason}


def jetsam(*processes):
    body = {
        "product": "iPhone16,2",
        "build": "iPhone OS 26.4 (23E246)",
        "date": "2026-03-04 10:11:12.34 +0100",
        "incident": "7B1C4E2A-93D5-4F60-8A17-C2E9B04D5F36",
        "memoryStatus": {"pageSize": 16384},
        "largestProcess": "Diary",
        "processes": [process("Diary", "suspended"), *processes],
    }
    return '{"bug_type":"298"}\n' + json.dumps(body, indent=2)


def exit_info(**changes):
    record = {
        "reason": 3,
        "timestamp": 1772615472345,
        "pid": 4100,
        "processName": "com.example.notes",
        "importance": 100,
        "pss": 921_600,
        "rss": 1_024_000,
        "fingerprint": "acme/comet/comet:15/AP3A.240905.015/1234567:user/release-keys",
        "abi": "arm64-v8a",
    }
    return json.dumps({"applicationExitInfo": record | changes})


WATCHDOG_KILL = text_report("Termination Reason: FRONTBOARD 2343432205", WATCHDOG_TEXT)
JETSAM = jetsam(process("Notes", "frontmost", reason="per-process-limit"))
JETSAM_TEXT = """\
Incident Identifier: 7B1C4E2A-93D5-4F60-8A17-C2E9B04D5F36
Hardware Model:      iPhone7,2
OS Version:          iPhone OS 8.3 (12F70)
Date:                2015-05-04 10:11:12 +0100
Page Size:           16384
Largest process:     Diary

Processes
     Name       |            <UUID>                |     CPU Time|     rpages| fds |  [reason]         | (state)

     Diary <00112233445566778899aabbccddeeff>         9.125        50000      50   (suspended)
  My Notes <ffeeddccbbaa99887766554433221100>         0.248        41600      50   [per-process-limit] (frontmost) (resume)
"""
