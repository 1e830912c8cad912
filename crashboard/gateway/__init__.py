"""Between granian and Django: all waiting for clients and workers, done without a thread."""
