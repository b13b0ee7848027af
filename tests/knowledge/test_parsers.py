import doctest
import importlib
import pkgutil
from functools import cached_property

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import knowledge.parsers
from knowledge.parsers import facts as facts_module
from knowledge.parsers.facts import Facts
from knowledge.parsers.hosts import parse_hosts
from knowledge.parsers.text import Text
from knowledge.posts.line import Line
from knowledge.posts.repair import repair_text

MODULES = [module.name for module in pkgutil.iter_modules(knowledge.parsers.__path__) if module.name != "text"]
PARSERS = [name for name, value in vars(Facts).items() if isinstance(value, cached_property)]


def facts_of(text):
    return Facts(repair_text(text))


def line_with(facts, words):
    return next(line for line in facts.lines if words in line.text)


@pytest.mark.parametrize("name", MODULES)
def test_docstring_sample(name):
    module = importlib.import_module(f"knowledge.parsers.{name}")
    result = doctest.testmod(module, extraglobs={"paste": repair_text, "Facts": Facts, "Text": Text})
    assert result.attempted and not result.failed


@pytest.mark.parametrize(
    ("text", "version"),
    [
        ("all dual processor hosts running 6.6.10. When a node starts", "6.6.10"),
        ("We have HTCondor 23.0 on AlmaLinux 9.2", "23.0"),
        ("Rocky 8.6, htcondor-9.0.17-1.el8", "9.0.17"),
        ("condor v8.8.5 here", "8.8.5"),
        ("HTCondor version is 24.0.3 LTS", "24.0.3"),
        ("Since we upgraded to 10.0.2, jobs hang", "10.0.2"),
        ("We upgraded from 8.8 to 9.0 last week", "9.0"),
        ("The pool is on 24.12.4.", "24.12.4"),
        ("our 8.6.13 HTCondor pool", "8.6.13"),
        ("Windows machines running 7.4.2", "7.4.2"),
        ("HTCondor 10.x on Debian", "10"),
        ("We are on HTCondor 24 now", "24"),
        ('CondorVersion = "$CondorVersion: 7.2.4 Jun 15 2009 $"', "7.2.4"),
        ("We run Condor on CentOS 7.9", ""),
        ("running CentOS version 7.9.2009", ""),
        ("We upgraded Rocky Linux from 8.6 to 9.2", ""),
        ("using Python 3.11.2 and Docker version 24.0.5", ""),
        ("the collector is at 10.0.8.10 and condor 10.1.2.3 is the schedd", ""),
        ("condor_q 23.0 shows that job 24.1 is running 9.5 hours", ""),
        ("Windows 10.0.19045 with condor", ""),
        ("condor is running 24.0 but not 24.1", ""),
        ("condor is at 8.5 GB of memory", ""),
        ("I gave condor 24 cores and condor 10 jobs", ""),
        ("HTCondor-CE 6.0.1", ""),
    ],
)
def test_version(text, version):
    assert facts_of(text).version == version


@pytest.mark.parametrize(
    ("text", "platform"),
    [
        ("$CondorPlatform: X86_64-AlmaLinux_9.7 $", "linux"),
        ("$CondorPlatform: x86_64_Windows10 $ but it works on Linux", "windows"),
        ("$CondorPlatform: x86_64_macOS13 $ in /usr/bin", ""),
        ("$CondorPlatform: x86_64-Darwin $", ""),
        (r"cannot open C:\condor\execute\dir_1", "windows"),
        ("cannot open /var/lib/condor/spool", "linux"),
        ("We submit from Ubuntu to a Windows pool", ""),
        ("jobs run in two time windows on CentOS", "linux"),
        ("my jobs are idle", ""),
    ],
)
def test_platform(text, platform):
    assert facts_of(text).platform == platform


@pytest.mark.parametrize(
    ("header", "time", "pid"),
    [
        ("1/27 10:39:34", "1/27 10:39:34", None),
        ("01/14/12 21:14:25.123 (pid:77) (D_ALWAYS:2)", "01/14/12 21:14:25.123", 77),
        ("2024-03-02T10:00:01-0600 (fd:4) (pid:9) (cid:12)", "2024-03-02T10:00:01-0600", 9),
        ("(1709373601) (?.?) (31):", "1709373601", 31),
    ],
)
def test_record_headers(header, time, pid):
    [record] = facts_of(f"{header} SECMAN:2007:Failed to end|AUTHENTICATE:1003:No method").records
    assert (record.time, record.pid, record.job) == (time, pid, "")
    assert [(error.code, error.message) for error in record.errors] == [(2007, "Failed to end"), (1003, "No method")]


THREE_LOGS = """The schedd log has
03/02/24 10:00:09 (pid:5) Something about the queue

And on the node:
03/02/24 10:00:02 (pid:7) ** condor_starter (CONDOR_STARTER) STARTING UP
03/02/24 10:00:02 (pid:7) Failed to chdir
03/02/24 10:00:03 (pid:7) Starting a VANILLA universe job with ID: 8.1
03/02/24 10:05:02 (pid:9) ** condor_starter (CONDOR_STARTER) STARTING UP
03/02/24 10:05:02 (pid:9) Failed to mount
03/02/24 10:05:03 (pid:9) Starting a VANILLA universe job with ID: 9.0

ShadowLog.old:03/02/24 10:00:01 Reading the job ad

012 (008.001.000) 2024-03-02 10:00:04 Job was held.
\tError from slot1@node7.example.org: no luck
\tCode 6 Subcode 2
...
Why did it fail?
"""


@pytest.mark.parametrize(
    ("words", "log", "job"),
    [
        ("about the queue", "SchedLog", ""),
        ("chdir", "StarterLog", "8.1"),
        ("mount", "StarterLog", "9.0"),
        ("Reading the job ad", "ShadowLog", ""),
        ("no luck", "job event log", "8.1"),
        ("Why did", "", ""),
    ],
)
def test_log_and_job_of_a_line(words, log, job):
    facts = facts_of(THREE_LOGS)
    line = line_with(facts, words)
    assert (facts.log_of(line), facts.job_of(line)) == (log, job)


def test_timeline_merges_logs():
    moments = [(moment.job, moment.what) for moment in facts_of(THREE_LOGS).timeline]
    assert moments == [("8.1", "started"), ("8.1", "held"), ("9.0", "started")]


def test_timeline_over_new_year():
    facts = facts_of("005 (1.0.0) 01/01 00:10:00 Job terminated.\n...\n001 (1.0.0) 12/31 23:00:00 Job executing\n...")
    assert [moment.what for moment in facts.timeline] == ["started", "ended"]


def test_error_lines_are_pasted_ones():
    found = [line.text.split()[-1] for line in facts_of(THREE_LOGS).error_lines]
    assert found == ["chdir", "mount", "held.", "luck"]


def test_the_only_job_stands_for_every_line():
    facts = facts_of("Job 775.0 will not start.\n\nERROR: something broke")
    assert facts.job_of(line_with(facts, "broke")) == "775.0"


@pytest.mark.parametrize(
    ("text", "hosts"),
    [
        ("to access point ap1 from execution point slot1_2@node7.", ("node7", "ap1")),
        ("Job executing on host: <192.0.2.7:9618?addrs=192.0.2.7-9618&alias=n7.example.org&x>", ("n7.example.org",)),
        ("slot2@xxxxxxxx: STARTER at 192.0.2.2 failed to send to <192.0.2.1:2187>", ("192.0.2.2", "192.0.2.1")),
        ("Error from slot1@glidein_12_34@wn3.example.org: no", ("wn3.example.org",)),
        ("Error from slot1 at wn3.example.org: no", ("wn3.example.org",)),
        ("Error from slot1@XXX.example.org and slot2@***", ()),
    ],
)
def test_hosts(text, hosts):
    assert parse_hosts(text) == hosts


def test_batches():
    queue = facts_of(
        "OWNER BATCH_NAME    SUBMITTED   DONE   RUN    IDLE   HOLD  TOTAL JOB_IDS\n"
        "ana   ID: 12       3/2  10:01      1      _      2      7     10 12.1-9\n"
        "ana   fit.dag+13   3/2  10:05      _      4      1      5 14.0 ... 18.0\n"
    ).queue
    assert [(batch.name, batch.running, batch.idle, batch.held, batch.total) for batch in queue.batches] == [
        ("ID: 12", 0, 2, 7, 10),
        ("fit.dag+13", 4, 1, 0, 5),
    ]


def test_submit_error_names_its_line():
    [error] = facts_of("Submitting job(s)\nERROR: on Line 7 of submit file:").tool_errors
    assert error.file_line == 7


def test_a_failing_parser_disables_only_itself(monkeypatch, caplog):
    monkeypatch.setattr(facts_module, "parse_event_log", lambda lines: 1 / 0)
    facts = facts_of(THREE_LOGS)
    assert facts.events == ()
    assert facts.log_of(line_with(facts, "chdir")) == "StarterLog"
    assert "The parser of events failed" in caplog.text


FRAGMENTS = [
    *THREE_LOGS.split(),
    *("012 (1.0.0)", "99/99 99:99:99", "[0] 0", "[1] 2 [0] && [1]", "1 ( a > 1 ) 0 REMOVE", "Run analysis summary"),
    *('{"EventTypeNumber": 12,', '<a n="EventTypeNumber">', "<i>5</i>", "queue", "x =", "a @=end", "use ROLE : x"),
    *("PARENT a CHILD", "JOB a a", "Owner Idle 0.0 1", "Total 1 1 0 0", "condor 8.8", "²", "٣", "\n", "\n", "\n"),
]


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=4), max_size=30))
def test_no_parser_fails_on_jumbled_text(pieces):
    texts = filter(None, (" ".join(text.split()) for text in " ".join(pieces).split("\n")))
    facts = Facts([Line(text, number) for number, text in enumerate(texts, 1)])
    for name in PARSERS:
        vars(Facts)[name].func.__wrapped__(facts)
    known = set(map(id, facts.lines))
    assert all(id(line) in known for event in facts.events for line in event.lines)
