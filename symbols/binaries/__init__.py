"""From an ELF or Mach-O file, or an archive of them, to an index. Needs no Django."""
