"""Small examples of what each program prints."""

GDB = """\
Starting program: /home/me/notes --fast
[New Thread 0x7ffff7a1e6c0 (LWP 4123)]

Thread 2 "painter" received signal SIGSEGV, Segmentation fault.
[Switching to Thread 0x7ffff7a1e6c0 (LWP 4123)]
0x0000555555556a84 in ink::Pen::dab (this=0x8, token=0x55555555802d "hunter2") at src/pen.cc:12
12\t  return width;
(gdb) bt
#0  0x0000555555556a84 in ink::Pen::dab (this=0x8, token=0x55555555802d "hunter2") at src/pen.cc:12
#1  0x0000555555556d21 in ink::stroke (count=3) at src/pen.cc:30
#2  ink::draw<int> (page=0x55555556deb8, depth=2) at src/pen.cc:41
#3  0x00007ffff7cd44a3 in ?? () from /lib/x86_64-linux-gnu/libstdc++.so.6
#4  0x00007ffff7aa7915 in start_thread () from /lib/x86_64-linux-gnu/libc.so.6
(gdb) quit
"""
PANIC = """\
thread 'painter' (4123) panicked at src/pen.rs:3:49:
index out of bounds: the len is 1 but the index is 3
"""
RUST = f"""\
{PANIC}stack backtrace:
   0: __rustc::rust_begin_unwind
             at /rustc/0123abcd/library/std/src/panicking.rs:689:5
   1: core::panicking::panic_fmt
             at /rustc/0123abcd/library/core/src/panicking.rs:80:14
   2: ink::pen::pick
             at ./src/pen.rs:3:49
   3: <ink::Pen as ink::Tool>::draw
             at ./src/pen.rs:14:23
note: Some details are omitted, run with `RUST_BACKTRACE=full` for a verbose backtrace.
"""
DART = """\
===== CRASH =====
si_signo=Segmentation fault(11), si_code=SEGV_MAPERR(1), si_addr=0x18
version=3.5.0 (stable) (Tue Jul 30 02:17:59 2024 -0700) on "android_arm64"
pid=4100, thread=4123, isolate_group=main(0x7b70001000), isolate=main(0x7b70030000)
os=android, arch=arm64, comp=yes, sim=no
isolate_instructions=76daeb6600, vm_instructions=76daeb6600
fp=76e35fa870, sp=76e35fa800, pc=76dafc4a1c
  pc 0x00000076dafc4a1c fp 0x00000076e35fa870 ink::Pen::draw(int)+0x6f
  pc 0x00000076dafc5a1c fp 0x00000076e35fa8a0 /data/app/base.apk!/lib/libflutter.so+0x1961a1c
  pc 0x00000076b87e83c8 fp 0x00000076e35fa8d0 Unknown symbol
  pc 0x00000076b87ea934 fp 0x00000076e35fa900 [Optimized] Page.paint
-- End of DumpStackTrace
"""
GODOT = """\
================================================================
handle_crash: Program crashed with signal 11
Engine version: Godot Engine v4.2.1.stable.official (0123456789abcdef0123456789abcdef01234567)
Dumping the backtrace. Please include this when reporting the bug to the project developer.
[1] /lib/x86_64-linux-gnu/libc.so.6(+0x42520) [0x7f020be42520] (??:0)
[2] Pen::draw(Vector2 const&) (/src/pen.cpp:12 (discriminator 2))
[3] /opt/game/game.x86_64() [0xbcc6f6] (??:?)
[4] /lib/x86_64-linux-gnu/libc.so.6(__libc_start_main+0x80) [0x7f020be29e40] (??:0)
-- END OF BACKTRACE --
================================================================
"""
TERMINATING = (
    "libc++abi: terminating due to uncaught exception of type std::runtime_error: out of ink\n"
)
CONSOLES = {"gdb": GDB, "rust": RUST, "dart": DART, "godot": GODOT, "terminate": TERMINATING}
