"""The event log parser against HTCondor's own reader."""

import json
import textwrap
from importlib import import_module
from importlib.util import find_spec
from xml.sax.saxutils import escape

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from knowledge.parsers.event_log import parse_event_log
from knowledge.posts.repair import repair_text
from tests.programs import require

REASONS = [
    "via condor_hold (by user ana)",
    "Error from slot1_2@node7.example.org: Job has gone over memory limit of 2048 megabytes.",
    "Error from slot1@node7: STARTER at 192.0.2.7 failed to send file(s) to <192.0.2.1:9618>: error reading from "
    "/var/lib/condor/execute/dir_88/fit.root: (errno 2) No such file or directory",
    "The job attribute PeriodicHold expression 'JobStatus == 2 && Owner != \"ana\"' evaluated to TRUE",
    "Too long",
]
USAGE = "".join(
    f"\t\tUsr 0 00:00:01, Sys 0 00:00:00  -  {kind} Usage\n"
    for kind in ("Run Remote", "Run Local", "Total Remote", "Total Local")
)
BYTES = "\t0  -  Run Bytes Sent By Job\n\t120  -  Run Bytes Received By Job\n"
BODIES = {
    0: "Job submitted from host: <192.0.2.1:9618?addrs=192.0.2.1-9618&noUDP>\n    DAG Node: fit\n",
    1: "Job executing on host: <192.0.2.7:9618?addrs=192.0.2.7-9618&noUDP>\n\tSlotName: slot1@node7\n\tCpus = 1\n",
    5: "Job terminated.\n\t(1) Normal termination (return value {code})\n" + USAGE + BYTES,
    6: "Image size of job updated: 75\n\t7  -  MemoryUsage of job (MB)\n",
    7: "Shadow exception!\n\t{reason}\n" + BYTES,
    9: "Job was aborted.\n\t{reason}\n",
    12: "Job was held.\n\t{reason}\n\tCode {code} Subcode {subcode}\n",
    13: "Job was released.\n\t{reason}\n",
    40: "Started transferring input files\n",
}
EVENTS = st.lists(
    st.fixed_dictionaries(
        {
            "type": st.sampled_from([*BODIES, 12, 12]),
            "cluster": st.integers(1, 99_999_999),
            "proc": st.integers(0, 5000),
            "time": st.sampled_from(["2024-03-02 10:00:04", "03/02 10:00:04", "2024-03-02 10:00:04.250"]),
            "reason": st.sampled_from(REASONS),
            "code": st.integers(0, 48),
            "subcode": st.integers(-9, 256),
        }
    ),
    min_size=1,
    max_size=6,
)


def as_text(events):
    return "".join(
        ("{type:03} ({cluster:03}.{proc:03}.000) {time} " + BODIES[event["type"]] + "...\n").format(**event)
        for event in events
    )


def as_json(ads):
    return "".join(json.dumps(ad, indent=2) + "\n" for ad in ads)


def as_json_lines(ads):
    return "".join(json.dumps(ad, separators=(",", ":")) + "\n" for ad in ads)


def as_xml(ads):
    def element(value):
        if isinstance(value, bool):
            return f'<b v="{"ft"[value]}"/>'
        if isinstance(value, dict):
            return as_xml([value]).replace("\n", "")
        if isinstance(value, str):
            return f"<s>{escape(value)}</s>"
        return f"<i>{value}</i>" if isinstance(value, int) else f"<r>{value}</r>"

    rows = ("".join(f'    <a n="{name}">{element(value)}</a>\n' for name, value in ad.items()) for ad in ads)
    return "".join(f"<c>\n{attributes}</c>\n" for attributes in rows)


def plain(value):
    return {name: plain(value[name]) for name in value} if hasattr(value, "keys") else value


def read_with_htcondor(text, path):
    require(find_spec("htcondor2"), "needs HTCondor's Python bindings")
    path.write_text(text)
    with import_module("htcondor2").JobEventLog(str(path)) as log:
        return [{name: plain(event[name]) for name in event} for event in log.events(stop_after=0)]


def expected(ad):
    reason = ad.get("HoldReason") or ad.get("Reason") or ad.get("Message") or ""
    numbers = map(ad.get, ("HoldReasonCode", "HoldReasonSubCode", "ReturnValue"))
    return (ad["EventTypeNumber"], f"{ad['Cluster']}.{ad['Proc']}", reason, *numbers)


def parsed(text):
    events = parse_event_log(repair_text(text))
    return [(each.code, each.job, each.reason, each.hold_code, each.hold_subcode, each.exit_code) for each in events]


@pytest.mark.parametrize("convert", [None, as_json, as_json_lines, as_xml])
@settings(derandomize=True, max_examples=25, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(events=EVENTS)
def test_agrees_with_htcondor(convert, tmp_path, events):
    text = as_text(events)
    if convert:
        text = convert(read_with_htcondor(text, tmp_path / "source.log"))
    ads = read_with_htcondor(text, tmp_path / "job.log")
    assert len(ads) == len(events)
    assert parsed(text) == list(map(expected, ads))


@pytest.mark.parametrize(
    "mangle",
    [
        lambda text: textwrap.indent(text, "> "),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: " ".join(text.split()),
        lambda text: "\n".join(textwrap.fill(line, 72, break_on_hyphens=False) for line in text.splitlines()),
        lambda text: "The log says:\n\n" + text.removesuffix("...\n") + "\nWhat does it mean?",
    ],
)
@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(events=EVENTS)
def test_mangling_changes_nothing(mangle, events):
    assert parsed(mangle(as_text(events))) == parsed(as_text(events))
