"""Give each call of a stack to the owner of its code."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from crashboard.upstream.owner_rules import KNOWN, Kind, OwnerRule
from crashboard.upstream.owners import listed, systems
from crashboard.upstream.owners.app_code import AppCode
from crashboard.upstream.owners.linked_modules import linked_name
from crashboard.upstream.owners.names import (
    Unit,
    dart_package,
    folder_of,
    function_of,
    is_dart_code,
    library_file,
    unit_of,
    unit_of_package,
)
from crashboard.upstream.owners.packages import owner_of_source, package_of
from ingest.crash import Crash, Frame, Platform
from ingest.grouping import Rules, is_system
from ingest.grouping.calls import Call, after_handlers
from ingest.grouping.rules import Role

APP = OwnerRule("Your app", kind=Kind.APP)
UNIDENTIFIED = OwnerRule("Unidentified code", kind=Kind.UNIDENTIFIED)


@dataclass(frozen=True, slots=True)
class Claim:
    owner: OwnerRule
    call: Call
    #: Of unidentified code or an unlisted package: what a project would record an owner for.
    unit: Unit | None = None
    #: Of a file that holds both the app's code and an engine's: the engine.
    shared_with: OwnerRule | None = None


class Attribution:
    """Decides for the calls of one crash. `libraries` are the project's."""

    def __init__(
        self,
        crash: Crash,
        calls: Sequence[Call],
        libraries: Sequence[OwnerRule],
        app: AppCode,
    ) -> None:
        self._platform = crash.platform
        self._libraries = libraries
        self._app = app
        self._calls = _accountable(calls)
        if not libraries:  # A project's patterns may match any of them.
            self._calls = _without_inner_system_calls(self._calls)
        self._names = [function_of(call) for call in self._calls]
        # Functions come first, because one file often holds several projects.
        self._by_function = list(map(self._owner_of_function, self._calls, self._names))
        self._by_file = [self._owner_of_file(call) for call in self._calls]
        known = [index for index, owner in enumerate(self._by_function) if owner]
        self._first_known = known[0] if known else len(self._calls)
        self._by_folder = self._owners_of_folders()

    def claims(self) -> list[Claim]:
        """List each call that has an owner, once with each of its owners."""
        found = [*self._by_function, *self._by_file]
        hosts = {owner.name: owner for owner in found if owner and owner.vendors}.values()
        callers = self._owners_of_callers()
        claims = []
        is_top = True
        for index in range(len(self._calls)):
            claim = self._claim(index, callers[index])
            host = next((host for host in hosts if claim.owner.name in host.vendors), None)
            if host:
                claim = Claim(host, claim.call)
            # The OS calls back into everything, so it owns only the frames on top.
            if is_top or claim.owner.kind is not Kind.SYSTEM:
                claims += self._with_other_owners_of_file(claim)
            is_top = is_top and claim.owner.kind is Kind.SYSTEM
        return claims

    def _claim(self, index: int, caller: OwnerRule | None) -> Claim:
        call, name, of_file = self._calls[index], self._names[index], self._by_file[index]
        if owner := self._by_function[index]:
            return Claim(owner, call)
        if of_file and call.frame.module in of_file.shared_modules:
            pattern = of_file.app_functions
            if not (name and pattern) or pattern.fullmatch(name):
                return Claim(APP, call, shared_with=of_file)
        of_source = owner_of_source(call.frame.file) if call.frame.file else None
        if of_source and of_source.name in KNOWN:
            return Claim(of_source, call)
        # A named function may be a callback, unless it leads on into a known library.
        if caller and (not name or index > self._first_known):
            return Claim(caller, call)
        # A file's listed owner chose its own dependencies, and answers for them.
        if of_source and not of_file:
            return self._claim_of_package(of_source, call)
        owner = of_file or self._unlisted_owner(call.frame, name) or caller
        if owner:
            return Claim(owner, call)
        return Claim(UNIDENTIFIED, call, unit_of(call.frame, name))

    def _claim_of_package(self, package: OwnerRule, call: Call) -> Claim:
        """A project may know better: a monorepo keeps its own packages in node_modules too."""
        for library in self._libraries:
            if library.name == package.name:
                return Claim(library, call)
        unit = unit_of_package(package.name)
        return Claim(APP, call) if self._app.was_recorded(unit) else Claim(package, call, unit)

    def _unlisted_owner(self, frame: Frame, name: str | None) -> OwnerRule | None:
        if neighbour := self._by_folder.get(folder_of(frame)):
            return neighbour
        if self._app.holds(frame, name):
            return APP
        system = systems.owner_by_name(frame, name, self._platform)
        # CocoaPods and Flutter name a plugin's framework after its package.
        return system or listed.by_package(dart_package(frame) or library_file(frame))

    def _owner_of_function(self, call: Call, name: str | None) -> OwnerRule | None:
        for library in self._libraries:
            if name in library.symbols:
                return library
        module = call.frame.module
        if is_system(call.frame) and not self._is_installed_on_linux(call.frame):
            # Whatever its symbols say, the OS's copy of a library is the OS's to fix.
            return self._library_with(module) or systems.owner_of_library(module, self._platform)
        return listed.by_symbol(name) or (APP if self._app.has_function(name) else None)

    def _is_installed_on_linux(self, frame: Frame) -> bool:
        """Whether it is a listed library that a package manager put beside the OS's own."""
        return self._platform is Platform.LINUX and listed.by_module(frame.module) is not None

    def _owner_of_file(self, call: Call) -> OwnerRule | None:
        frame = call.frame
        own = self._library_with(frame.module)
        known = listed.by_module(frame.module) or listed.by_path(frame.path)
        # A Swift package that is linked into the app has the name that its framework would have.
        return own or known or listed.by_module(linked_name(frame))

    def _library_with(self, module: str | None) -> OwnerRule | None:
        return listed.first_with(module, self._libraries) if self._libraries else None

    def _owners_of_folders(self) -> dict[str | None, OwnerRule]:
        """A function belongs with the library's functions whose sources lie beside its own."""
        owners: dict[str | None, OwnerRule] = {}
        for call, owner in zip(self._calls, self._by_function, strict=True):
            folder = folder_of(call.frame)
            if owner and owner.kind is Kind.LIBRARY and folder and not self._app.has_folder(folder):
                owners.setdefault(folder, owner)
        return owners

    def _owners_of_callers(self) -> list[OwnerRule | None]:
        """For each call, find the owner of the function through which its file was entered.

        A library's private functions are unnamed or have plain C names, and are passed over.
        """
        owners: list[OwnerRule | None] = []
        caller, module = None, None
        for index in reversed(range(len(self._calls))):
            frame, name = self._calls[index].frame, self._names[index]
            if module not in (frame.module, None):
                caller = None
            owners.append(caller if _may_be_private(name) else None)
            if self._by_function[index] or not _may_be_private(name):
                caller, module = self._by_function[index], frame.module
        return owners[::-1]

    def _with_other_owners_of_file(self, claim: Claim) -> list[Claim]:
        """Add the project's library whose file holds the code. It comes before a built-in one."""
        if claim.shared_with:
            return [claim, Claim(claim.shared_with, claim.call)]
        shipper = self._library_with(claim.call.frame.module)
        if not shipper:
            return [claim]
        shipped = Claim(shipper, claim.call)
        if shipper.name == claim.owner.name or claim.owner is APP:
            return [shipped]
        return [claim, shipped] if claim.owner in self._libraries else [shipped, claim]


def _may_be_private(name: str | None) -> bool:
    return not name or name.isidentifier()


def _accountable(calls: Sequence[Call]) -> list[Call]:
    """Leave out machinery and code such as `memcpy`, which fail on their callers' behalf."""
    accountable, others = [], []
    for call in calls[after_handlers(calls) :]:
        if call.role is Role.ROOT:
            break
        if not (call.is_accountable or _is_in_a_package(call)):
            others.append(call)
        elif call.is_located or is_dart_code(call.frame):
            accountable.append(call)
    return accountable or [call for call in others if _shows_its_file(call)]


def _without_inner_system_calls(calls: list[Call]) -> list[Call]:
    """Much of a stack is the OS's event handling, where one call says as much as a run of them."""
    kept = calls[:1]
    for previous, call in pairwise(calls):
        is_inner = previous.name and call.frame.module == previous.frame.module
        if not (is_inner and call.frame.module and is_system(call.frame)):
            kept.append(call)
    return kept


def _is_in_a_package(call: Call) -> bool:
    """Grouping looks past all of node_modules, but a package answers for its own errors."""
    if not (call.frame.language and call.frame.file and call.role is Role.GENERAL):
        return False
    package = package_of(call.frame.file)
    return package is not None and not package.is_framework


def _shows_its_file(call: Call) -> bool:
    """Whether it is, like `std::mutex::lock`, a copy that was compiled into its caller's file."""
    file = library_file(call.frame)
    if not (file and call.name and call.rule) or is_system(call.frame):
        return False
    is_runtime = Rules.default().match(None, file) is not None
    is_helper = call.role is Role.GENERAL or call.rule.fault or call.name.startswith("std::")
    return bool(is_helper) and not is_runtime
