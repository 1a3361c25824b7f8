"""Whole scenarios, and audits."""
import ctypes
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from ._header import ColdcellAudit, ColdcellCampaign, ColdcellTally, Verdict
from ._library import Caller, check, library
from ._options import Firmware, Parts, c_options, files
from ._results import Audit, Tally, Threat, Trial
from ._values import File, to_c, unsigned

__tracebackhide__ = True

OnTrial = Callable[[Trial], object]
OnProgress = Callable[[int, int], object]


@dataclass(frozen=True)
class CampaignResult:
    """It is true if it has passed, as `coldcell test` would have."""

    passed: bool
    tally: Tally
    trials: list[Trial] = field(repr=False)
    """In order. It is empty if `on_trial` has had them."""

    def __bool__(self) -> bool:
        return self.passed


@dataclass(frozen=True)
class AuditResult:
    """It is true if it has passed, as `coldcell audit` would have."""

    passed: bool
    title: str
    verdict: Verdict
    """The worst of the threats that are not accepted."""
    threats: dict[str, Threat] = field(repr=False)
    """By their ids, such as "T1"."""

    def __bool__(self) -> bool:
        return self.passed


def _settings(caller: Caller, jobs: int, trials: int, trial: int, on_trial: OnTrial | None,
              on_progress: OnProgress | None) -> ColdcellCampaign:
    def listen(name: str, listener: Callable[..., object]) -> None:
        def call_listener(_: object, *arguments: object) -> bool:
            listener(*arguments)
            return caller.should_go_on()

        c_type = next(member[1] for member in ColdcellCampaign._fields_ if member[0] == name)
        setattr(settings, name, caller.callback(c_type, call_listener))

    settings = ColdcellCampaign(ctypes.sizeof(ColdcellCampaign), unsigned(jobs, 12), unsigned(trials, 64),
                                unsigned(trial, 64))
    listen("on_progress", on_progress or caller.should_go_on)
    if on_trial:
        take = on_trial
        listen("on_trial", lambda raw: caller.should_go_on() and take(Trial.of(raw[0])))
    return settings


def run_campaign(scenario: File, *, firmware: Firmware = (), parameters: Mapping[str, object] | None = None,
                 parts: Parts | None = None, jobs: int = 0, trials: int = 0, trial: int = 0,
                 on_trial: OnTrial | None = None, on_progress: OnProgress | None = None,
                 **options: object) -> CampaignResult:
    """Runs a scenario, or a folder of them, as `coldcell test` does. The keywords are its flags; `parameters` is --set.

    `on_trial` gets each trial in order, and `on_progress` the trials done and those in all. Raise to stop early.
    """
    caller = Caller()
    kept: list[Trial] = []
    raw = ColdcellTally()
    settings = _settings(caller, jobs, trials, trial, on_trial or kept.append, on_progress)
    with c_options(caller, firmware, parts, parameters, options) as handle:
        status = caller.call(library().coldcell_run_campaign, to_c(scenario), handle, settings, raw)
    if not (raw.failed or raw.errors or raw.points_unmet):
        check(status)
    return CampaignResult(not status, Tally.of(raw), kept)


def audit(target: File | None = None, *, threats: Firmware | None = None, firmware: Firmware = (),
          parameters: Mapping[str, object] | None = None, parts: Parts | None = None, jobs: int = 0, trials: int = 0,
          on_trial: OnTrial | None = None, on_progress: OnProgress | None = None, **options: object) -> AuditResult:
    """Attacks a target file or firmware, as `coldcell audit` does. Give several images as `firmware`.

    `threats` names attacks in place of the bundled ones. With no target file, `enrol` may name a program that enrols
    the chip.
    """
    caller = Caller()
    raw = ctypes.POINTER(ColdcellAudit)()
    names = None if threats is None else (ctypes.c_char_p * (len(files(threats)) + 1))(*map(to_c, files(threats)))
    settings = _settings(caller, jobs, trials, 0, on_trial, on_progress)
    try:
        with c_options(caller, firmware, parts, parameters, {**options, "target": target}) as handle:
            status = caller.call(library().coldcell_audit, handle, names, settings, raw)
        if not raw:
            check(status)
        found = Audit.of(raw[0])
    finally:
        library().coldcell_audit_free(raw)
    return AuditResult(not status, found.title, found.verdict, {threat.id: threat for threat in found.threats})
