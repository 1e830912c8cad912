"""What the machine code of an arm64 binary says about its functions, with or without symbols."""
