import time


def seconds(work, repeats=1):
    """The best of several runs, since other work on the machine only ever adds time."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def report(work, figure, target, met):
    print(f"{work}: {figure} (target: {target}) {'met' if met else 'MISSED'}", flush=True)
