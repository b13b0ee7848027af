"""Seeded, varied logs of a healthy pool, for tests and benchmarks."""

import random
from datetime import datetime, timedelta
from itertools import count

WORDS = ["fit", "sim", "merge", "align", "reco", "skim", "train", "scan", "calib", "plot", "dock", "fold"]

DAEMON_MESSAGES = [
    "(pid:{pid}) Started shadow for job {job}.{proc} on slot1_{slot}@{host} <{ip}:9618?addrs={ip}-9618> for {user}",
    "(pid:{pid}) Shadow pid {n} for job {job}.{proc} exited with status 100",
    "(pid:{pid}) Negotiating for owner: {user}@example.org",
    "(pid:{pid}) Finished negotiating for {user} in local pool: {slot} matched, 0 rejected",
    "({job}.{proc}) ({pid}): Request to run on slot1_{slot}@{host} <{ip}:9618> was ACCEPTED",
    "({job}.{proc}) ({pid}): File transfer completed successfully.",
    "({job}.{proc}) ({pid}): Job {job}.{proc} terminated: exited with status 0",
    "slot1_{slot}: Changing activity: Idle -> Busy",
    "slot1_{slot}: Got activate_claim request from shadow ({ip})",
    "(pid:{pid}) Output file: /var/lib/condor/execute/dir_{pid}/{name}.out",
    "(pid:{pid}) About to exec /home/{user}/{name}.sh --seed {n}",
    "(pid:{pid}) Create_Process succeeded, pid={n}",
]
DAGMAN_MESSAGES = [
    "Submitting HTCondor Node {name} job(s)...",
    "Event: ULOG_SUBMIT for HTCondor Node {name} ({job}.0.0)",
    "Event: ULOG_JOB_TERMINATED for HTCondor Node {name} ({job}.0.0)",
    "Node {name} job proc ({job}.0.0) completed successfully.",
    "Number of idle job procs: {proc}",
    "Currently monitoring 1 HTCondor log file(s)",
]
USAGE = "\t\tUsr 0 00:{slot:02}:00, Sys 0 00:00:01  -  "
EVENTS = [
    (
        "000",
        "Job submitted from host: <{ip}:9618?addrs={ip}-9618&noUDP&sock=schedd_{pid}_{name}>\n    DAG Node: {name}",
    ),
    ("001", "Job executing on host: <{ip}:9618?addrs={ip}-9618&alias={host}&noUDP&sock=startd_{pid}>"),
    (
        "006",
        "Image size of job updated: {n}\n\t{proc}  -  MemoryUsage of job (MB)\n\t{n}  -  ResidentSetSize of job (KB)",
    ),
    (
        "005",
        "Job terminated.\n\t(1) Normal termination (return value 0)\n"
        + "".join(f"{USAGE}{span} {side} Usage\n" for span in ("Run", "Total") for side in ("Remote", "Local"))
        + "".join(
            f"\t{{n}}  -  {span} Bytes {way} By Job\n" for span in ("Run", "Total") for way in ("Sent", "Received")
        )
        + "\tPartitionable Resources :    Usage  Request Allocated\n"
        "\t   Cpus                 :                 1         1\n"
        "\t   Disk (KB)            : {n:>8}  2000000   2000000\n"
        "\t   Memory (MB)          : {proc:>8}     2048      2048",
    ),
]


def _records(seed):
    chance = random.Random(seed)
    for job in count(1000):
        yield (
            chance,
            datetime(2024, 3, 9) + timedelta(seconds=job),
            {
                "job": job,
                "proc": chance.randrange(500),
                "pid": chance.randrange(2, 4_000_000),
                "n": chance.randrange(1_000_000),
                "slot": chance.randrange(1, 60),
                "ip": f"192.0.2.{chance.randrange(255)}",
                "host": f"node{chance.randrange(900)}.example.org",
                "user": chance.choice(WORDS) + chance.choice(WORDS),
                "name": f"{chance.choice(WORDS)}_{chance.getrandbits(24):x}",
            },
        )


def _up_to(size, texts):
    pieces = []
    while size > 0:
        pieces.append(next(texts))
        size -= len(pieces[-1])
    return "".join(pieces)


def daemon_log(size, seed=0, messages=DAEMON_MESSAGES):
    lines = (
        f"{time:%m/%d/%y %T} {chance.choice(messages).format(**values)}\n" for chance, time, values in _records(seed)
    )
    return _up_to(size, lines)


def dagman_log(size, seed=0):
    return daemon_log(size, seed, DAGMAN_MESSAGES)


def event_log(size, seed=0):
    jobs = (
        "".join(
            f"{code} ({values['job']}.000.000) {time:%F %T} {body.format(**values)}\n...\n" for code, body in EVENTS
        )
        for _, time, values in _records(seed)
    )
    return _up_to(size, jobs)
