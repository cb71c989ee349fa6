"""Measured power and energy."""

from datetime import datetime, timedelta

from inferledger.catalog.rounds import RoundRules, ScoreRule
from inferledger.curate.draft import Derivation, Draft, Input, file_input, is_positive
from inferledger.curate.layout import ResultFiles
from inferledger.curate.parsed_round import ParsedRound
from inferledger.curate.run_log import RunLog
from inferledger.harness.power import Window, to_time

_WATTS = "watts_sum / watts_count"
_SECONDS_PER_DAY = 86400


def power_windows(result: ResultFiles, files: ParsedRound, rules: RoundRules) -> dict[Window, bool]:
    """Where the timed run may lie on the analyser's clock, and whether the two machines' zones put it there."""
    detail = files.file(result.runs[0].detail).values if result.runs else {}
    begin, end = (to_time(detail[name].text) if name in detail else None for name in ("power_begin", "power_end"))
    if begin is None or end is None or not datetime.min.year < begin.year <= end.year < datetime.max.year:  # noqa: DTZ901
        return {}
    windows = {}
    zones = (files.file(path).values.get("timezone") for path in (result.client_clock, result.server_clock))
    offsets = [zone.number for zone in zones if zone and zone.number is not None]
    if rules.power_clock_offsets and len(offsets) == 2 and abs(offsets[0] - offsets[1]) <= 2 * _SECONDS_PER_DAY:
        shift = timedelta(seconds=offsets[0] - offsets[1])
        windows[Window(begin + shift, end + shift, rules.power_positive_only)] = True
    if rules.power_in_utc:
        windows.setdefault(Window(begin, end, rules.power_positive_only), False)
    return windows


def add_power(draft: Draft, log: RunLog, rules: RoundRules, score: ScoreRule) -> None:
    path = draft.paths.power_readings
    if path is None:
        return
    clocks = [
        file_input(f"{side}_timezone", clock, zone)
        for side, clock in (("client", draft.paths.client_clock), ("server", draft.paths.server_clock))
        if (zone := draft.read(clock).get("timezone"))
    ]
    windows, summed = power_windows(draft.paths, draft.files, rules), draft.files.file(path).values
    window = next((each for each in windows if f"{each.name}.sum" in summed), next(iter(windows), None))
    readings = draft.read(path, [window.name] if window else [])
    if window is None:
        needed = "power_begin and power_end in the detail log"
        needed += "" if rules.power_in_utc else ", and timezone in client.json and server.json"
        draft.find("power_unusable", f"the time window is unknown: it takes {needed}", path)
        return
    total, count = readings.get(f"{window.name}.sum"), readings.get(f"{window.name}.count")
    if total is None or count is None:
        return
    if not is_positive(total.number):
        draft.find("power_unusable", "the readings don't add up to a positive power", path, total.line)
        return

    note = "of the readings strictly between power_begin and power_end" + (", above 0" if window.positive_only else "")
    inputs = [
        Input("span", name, part.number, None, path, part.line, part.line_end, "Watts", f"the {what} {note}")
        for name, what, part in (("watts_sum", "sum", total), ("watts_count", "count", count))
    ]
    for name, seconds in (("power_begin", 0.0), ("power_end", (window.end - window.begin).total_seconds())):
        if stamp := log.get(name):
            inputs.append(stamp._replace(input_value=seconds, note="as a number, the seconds since power_begin"))
    draft.traces["power_watts"] = Derivation(inputs + clocks if windows[window] else inputs, _WATTS)
    if draft.scenario in ("SingleStream", "MultiStream"):
        _add_energy(draft, log, rules, score, inputs)


def _add_energy(draft: Draft, log: RunLog, rules: RoundRules, score: ScoreRule, watts: list[Input]) -> None:
    divisor = "result_qps_with_loadgen_overhead" if rules.energy_from_rate else "result_query_count"
    if not (logged := log.derivation(divisor)):
        return
    seconds = "" if rules.energy_from_rate else " * (power_end - power_begin)"
    per_query = Derivation([*watts, *logged.inputs], f"{_WATTS}{seconds} / {divisor}")
    energy = per_sample = per_query
    if score.samples_per_query:
        energy = Derivation(per_query.inputs, f"{score.samples_per_query} * {per_query.formula}")
    elif draft.scenario == "MultiStream":
        if not (size := log.derivation("effective_samples_per_query")):
            draft.traces["energy_per_query_joules"] = energy
            return
        per_sample = Derivation([*per_query.inputs, *size.inputs], f"{per_query.formula} / effective_samples_per_query")
    draft.traces |= {"energy_per_query_joules": energy, "joules_per_sample": per_sample}
