"""The crashes of `workload` as an Android SDK's envelopes of the same size, and its sessions."""

import gzip
import json
import uuid
from datetime import UTC, datetime, timedelta

from tests.benchmarks.workload import DEVICES, LIBC, RECURRING, RELEASES, SIZE
from tests.support.envelopes import envelope, item, session

LIBRARY = "/data/app/~~{}==/com.example.bench-{}==/base.apk!libengine.so"
OTHER_IMAGES = 12
CRASHED_SHARE = 0.005


class SdkWorkload:
    def __init__(self, workload):
        self.workload, self.chance = workload, workload.chance

    def events(self, count):
        for number in range(count):
            event = self.event(self.workload.stacks[number % RECURRING])
            yield gzip.compress(envelope(item("event", event), event_id=event["event_id"]))

    def sessions(self, count):
        """One request for each update. Half of them start a session, and half end one."""
        started = [(str(uuid.uuid4()), f"app@2.{n % 5}.0+1") for n in range(count // 2)]
        for is_start in (True, False):
            for sid, release in started:
                end = "crashed" if self.chance.random() < CRASHED_SHARE else "exited"
                update = session("ok" if is_start else end, sid=sid, release=release, did=sid)
                yield gzip.compress(envelope(update, sent_at=datetime.now(UTC).isoformat()))

    def event(self, stack):
        chance = self.chance
        at = datetime.now(UTC) - timedelta(seconds=chance.uniform(0, 3 * 86400))
        release = chance.choice(list(RELEASES))
        exception, images = self.exception(stack)
        event = {
            "event_id": uuid.uuid4().hex,
            "timestamp": at.isoformat(),
            "platform": "native",
            "level": "fatal",
            "release": "com.example.bench@2.0.0+1",
            "environment": "production",
            "user": {"id": str(uuid.uuid4())},
            "contexts": {
                "os": {
                    "name": "Android",
                    "version": release,
                    "build": f"{RELEASES[release]}.250105.002",
                },
                "device": {
                    "model": chance.choice(DEVICES),
                    "archs": ["arm64-v8a"],
                    "simulator": False,
                },
            },
            "exception": {"values": [exception]},
            "debug_meta": {"images": images},
            "breadcrumbs": [],
        }
        while len(json.dumps(event)) < SIZE:
            message = f"Ran layer {chance.randrange(99)} in {chance.random():.3f} ms"
            event["breadcrumbs"].append({"timestamp": at.isoformat(), "message": message})
        return event

    def exception(self, stack):
        chance = self.chance
        load = chance.randrange(0x6000000, 0x7FFFFFF) << 12
        library = LIBRARY.format(chance.randbytes(11).hex(), chance.randbytes(11).hex())
        files = [(library, self.workload.build_id), (LIBC, "5e" * 16)]
        files += [(f"/system/lib64/lib{n}.so", f"{n + 1:032x}") for n in range(OTHER_IMAGES)]
        images = [
            {
                "type": "elf",
                "code_file": path,
                "code_id": build_id,
                "debug_id": str(uuid.UUID(bytes_le=bytes.fromhex(build_id)[:16].ljust(16, b"\0"))),
                "image_addr": hex(load + (number << 28)),
                "image_size": 1 << 27,
            }
            for number, (path, build_id) in enumerate(files)
        ]
        frames = []
        for number, (pc, name) in enumerate(stack):
            named = {"function": name.rpartition("+")[0]} if number % 4 else {}
            frames.append({"instruction_addr": hex(load + pc), "package": library} | named)
        for number, name in ((21, "__pthread_start(void*)"), (22, "__start_thread")):
            address = hex(load + (1 << 28) + 0x78D64 + number)
            frames.append({"instruction_addr": address, "package": LIBC, "function": name})
        registers = {f"x{n}": hex(load + chance.randrange(2**24)) for n in range(30)}
        signal = {"name": "SIGSEGV", "number": 11}
        exception = {
            "type": "SIGSEGV",
            "value": "Segfault",
            "mechanism": {"type": "signalhandler", "handled": False, "meta": {"signal": signal}},
            "stacktrace": {
                "frames": frames[::-1],
                "registers": registers | {"pc": hex(load + stack[0][0])},
                "instruction_addr_adjustment": "none",
            },
        }
        return exception, images
