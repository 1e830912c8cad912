"""Applying one row of call frame information (CFI), in Breakpad's postfix form."""

import operator
from collections.abc import Callable
from typing import NamedTuple

from symbols.unwind.stack import Stack

CFA, RETURN_ADDRESS, READ = ".cfa", ".ra", "^"
OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "@": lambda value, alignment: value & -alignment,
}


class Restored(NamedTuple):
    return_address: int
    sp: int
    registers: dict[str, int]


class Rules:
    def __init__(self, stack: Stack, rules: dict[str, str]) -> None:
        self._stack = stack
        self._rules: dict[str, list[str]] = {}
        for register, expression in rules.items():
            tokens = expression.split()
            stack.code.spend(len(tokens))
            self._rules[self._name(register)] = [self._name(token) for token in tokens]

    @property
    def ends_the_stack(self) -> bool:
        """The first function of a thread has no return address."""
        return self._rules.get(RETURN_ADDRESS, [".undef"]) == [".undef"]

    @property
    def base(self) -> str:
        """The register that the frame is found from."""
        return next(iter(self._rules.get(CFA, [])), "")

    def apply(self, sp: int, registers: dict[str, int]) -> Restored | None:
        """Return None if a register or some memory that the rules need is not known."""
        cpu = self._stack.cpu
        known = self._with_cfa(sp, registers)
        if known is None:
            return None
        return_address = self._restore(RETURN_ADDRESS, cpu.lr or "", known)
        if return_address is None:
            return None
        restored = {}
        for name in cpu.callee_saved:
            value = self._restore(name, name, known)
            if value is not None:
                restored[name] = value
        return Restored(return_address, known[CFA], restored)

    @property
    def base_offset(self) -> int | None:
        """How far above the base register the caller's stack pointer is."""
        return self._evaluate(self._rules.get(CFA, []), {self.base: 0})

    def slot_of(self, register: str, sp: int) -> int | None:
        """Return where on the stack the function has saved a register."""
        known, rule = self._with_cfa(sp, {}), self._rules.get(register, [])
        return self._evaluate(rule[:-1], known) if known and rule[-1:] == [READ] else None

    def _with_cfa(self, sp: int, registers: dict[str, int]) -> dict[str, int] | None:
        known = {**registers, self._stack.cpu.sp: sp}
        cfa = self._evaluate(self._rules.get(CFA, []), known)
        return None if cfa is None else {**known, CFA: cfa}

    def _restore(self, name: str, register: str, known: dict[str, int]) -> int | None:
        rule = self._rules.get(name)
        if rule is None:
            return known.get(register)
        if rule[-1:] != [READ]:
            return self._evaluate(rule, known)
        slot = self._evaluate(rule[:-1], known)
        if slot is None:
            return None
        # symbolic keeps a register's rule after an epilogue has popped it.
        is_popped = slot < known[self._stack.cpu.sp]
        return known.get(register) if is_popped else self._stack.word(slot)

    def _evaluate(self, tokens: list[str], known: dict[str, int]) -> int | None:
        self._stack.code.spend(1 + len(tokens) // 4)
        values: list[int] = []
        for token in tokens:
            value: int | None
            if token in OPERATORS and len(values) >= 2:
                right = values.pop()
                value = OPERATORS[token](values.pop(), right)
            elif token == READ and values:
                value = self._stack.word(values.pop())
            else:
                value = known[token] if token in known else _number(token)
            if value is None:
                return None
            values.append(value % (1 << 8 * self._stack.cpu.word))
        return values[0] if len(values) == 1 else None

    def _name(self, token: str) -> str:
        name = token.removeprefix("$")
        return self._stack.cpu.aliases.get(name, name)


def _number(token: str) -> int | None:
    try:
        return int(token)
    except ValueError:
        return None
