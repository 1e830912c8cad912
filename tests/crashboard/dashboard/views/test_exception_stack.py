from django.core.management import call_command

from tests.support.crashes import crash

REPORT = """\
Hardware Model:      iPhone14,2
OS Version:          iPhone OS 17.4 (21E219)
Exception Type:  EXC_CRASH (SIGABRT)
Triggered by Thread:  0

Last Exception Backtrace:
0   CoreFoundation      0x180001000 __exceptionPreprocess + 164
1   libobjc.A.dylib     0x181001000 objc_exception_throw + 60
2   UIKitCore           0x182001000 -[UITableView _endCellAnimationsWithContext:] + 120
3   UIKitCore           0x182002000 -[UITableView endUpdates] + 80
4   UIKitCore           0x182003000 -[UIApplication _run] + 888
5   UIKitCore           0x182004000 UIApplicationMain + 340
6   Player              0x100001000 main + 68

Thread 0 Crashed:
0   libsystem_kernel.dylib  0x183001000 __pthread_kill + 8
1   libsystem_c.dylib       0x184001000 abort + 180
"""


def test_the_signatures_frame_is_marked_and_not_folded(signed_in, viewer, project):
    stored = crash(project, REPORT)
    text = signed_in(viewer).get(f"/crashes/{stored.pk}/").text
    thrown = text.partition("Where the exception was thrown")[2].partition("Crashed thread")[0]
    above_any_fold = thrown.partition('class="fold"')[0]
    kept = above_any_fold.partition('class="frame kept"')[2].partition("</summary>")[0]
    assert "_endCellAnimationsWithContext:" in stored.issue.title
    assert "_endCellAnimationsWithContext:" in kept
    assert ">signature<" in kept


def test_the_command_marks_it_too(tmp_path, capsys):
    path = tmp_path / "report.crash"
    path.write_text(REPORT)
    call_command("symbolicate", path)
    marked = [line for line in capsys.readouterr().out.splitlines() if line.startswith("*")]
    assert "_endCellAnimationsWithContext:" in marked[0]
