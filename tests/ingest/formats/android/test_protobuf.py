from tests.ingest.formats.samples import (
    TOMBSTONE,
    message,
    names,
    only,
    protobuf_tombstone,
    refusal,
)

FACTS = (
    "os_version",
    "arch",
    "process",
    "signal",
    "code",
    "fault_address",
    "occurred_at",
    "frames",
    "identity",
)


def test_it_says_what_the_text_says():
    binary, text = only(protobuf_tombstone()), only(TOMBSTONE)
    assert [getattr(binary, fact) for fact in FACTS] == [getattr(text, fact) for fact in FACTS]
    assert binary.registers == {"x1": 7}
    assert [thread.name for thread in binary.threads] == ["main (4100)"]


def test_32_bit_arm_is_the_absent_default():
    assert only(protobuf_tombstone(arch=0)).arch == "arm"


def test_heap_errors():
    heap = message((3, 7), (4, message((4, "malloc"))), (5, 8), (6, message((4, "free"))))
    crash = only(protobuf_tombstone((15, message((1, "Use After Free"), (2, message((3, heap)))))))
    assert crash.causes == ["Use After Free"]
    assert [(stack.name, names(stack.frames)) for stack in crash.heap_stacks] == [
        ("deallocated by thread 8", ["free"]),
        ("allocated by thread 7", ["malloc"]),
    ]


def test_unknown_fields_and_text_that_is_not_utf8():
    assert (
        only(protobuf_tombstone((14, b"bad \xff\x00byte"), (999, "new"))).message
        == "bad \ufffdbyte"
    )


def test_a_cut_off_file_gives_what_it_has():
    crash = only(protobuf_tombstone((18, b"log" * 100))[:-50])
    assert (len(crash.frames), crash.partial) == (4, True)


def test_another_protobuf_is_no_tombstone():
    assert refusal(message((1, 1), (2, bytes(range(256)))))


def test_the_page_size():
    assert only(protobuf_tombstone((22, 16384))).page_size == 16384
    assert only(protobuf_tombstone()).page_size is None
