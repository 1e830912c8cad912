"""An .ips file, in which every thread has its registers, as since iOS 17."""

import json
from uuid import NAMESPACE_OID, UUID, uuid5

from tests.benchmarks.whole_reports.process import NAME

OS = {"train": "iPhone OS 18.4", "build": "22E240", "releaseType": "User"}
BUNDLE = "/private/var/containers/Bundle/Application/0/Bench.app"


def write(process):
    incident = str(uuid5(NAMESPACE_OID, f"{process.pid} {process.time}")).upper()
    time = f"{process.time:%Y-%m-%d %H:%M:%S.%f}"[:-2] + " +0000"
    fault = f"KERN_INVALID_ADDRESS at 0x{process.fault_address:016x}"
    positions = {library: position for position, library in enumerate(process.libraries)}
    threads = [thread_entry(thread, positions) for thread in process.threads]
    threads[0]["triggered"] = True
    header = {"app_name": "Bench", "timestamp": time, "bug_type": "309", "incident_id": incident}
    body = {
        "modelCode": "iPhone16,2",
        "osVersion": OS,
        "captureTime": time,
        "incident": incident,
        "pid": process.pid,
        "cpuType": "ARM-64",
        "procName": "Bench",
        "procPath": f"{BUNDLE}/Bench",
        "bundleInfo": {"CFBundleShortVersionString": "2.4", "CFBundleIdentifier": NAME},
        "exception": {"type": "EXC_BAD_ACCESS", "signal": "SIGSEGV", "subtype": fault},
        "faultingThread": 0,
        "threads": threads,
    }
    members = [f'  "{key}" : {compact(value)}' for key, value in body.items()]
    images = [image(*loaded) for loaded in process.libraries.items()]
    members.append(f'  "usedImages" : {json.dumps(images, indent=2, separators=(",", " : "))}')
    text = compact(header) + "\n{\n" + ",\n".join(members) + "\n}\n"
    return text.replace("/", "\\/").encode()


def compact(value):
    return json.dumps(value, separators=(",", ":"))


def thread_entry(thread, positions):
    registers = {name: {"value": value} for name, value in thread.registers.items()}
    state = {"x": [registers[f"x{number}"] for number in range(29)], "flavor": "ARM_THREAD_STATE64"}
    state |= {"fp": registers["x29"]} | {name: registers[name] for name in ("lr", "sp", "pc")}
    frames = [frame(call, positions[call.library]) for call in thread.calls]
    return {"id": thread.tid, "name": thread.name, "threadState": state, "frames": frames}


def frame(call, position):
    return {
        "imageOffset": call.pc,
        "symbol": call.function,
        "symbolLocation": call.offset,
        "imageIndex": position,
    }


def image(library, address):
    name = library.path.rpartition("/")[2].removesuffix(".so")
    is_system = library.path.startswith("/system/")
    folder = "/System/Library/PrivateFrameworks" if is_system else f"{BUNDLE}/Frameworks"
    return {
        "source": "P",
        "arch": "arm64e" if is_system else "arm64",
        "base": address,
        "size": 1 << 20,
        "uuid": str(UUID(library.build_id.ljust(32, "0")[:32])),
        "path": f"{folder}/{name}.framework/{name}",
        "name": name,
    }
