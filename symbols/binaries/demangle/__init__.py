"""Demangling C++, Rust and Swift symbols, in a child process."""
