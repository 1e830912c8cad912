"""What debuggers, language runtimes and engines print to a console when a program dies."""
