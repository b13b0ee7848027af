"""Faults in the shape of a DAG."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from classifiers.patterns.finding import Finding, finding
from knowledge.parsers.facts import Facts

_MOST_NODES_SHOWN = 12


def dag_cycle(facts: Facts) -> Iterator[Finding]:
    if "CHILD " not in facts.lines.flat and "hild " not in facts.lines.flat:
        return
    for dag in facts.dag_files:
        # Each PARENT line is a vertex too, so that m parents and n children make m + n edges.
        graph: TopologicalSorter[str | int] = TopologicalSorter()
        for index, dependency in enumerate(dag.dependencies):
            graph.add(index, *dependency.parents)
            for child in dependency.children:
                graph.add(child, index)
        try:
            graph.prepare()
        except CycleError as error:
            cycle = error.args[1][:-1]
            first = cycle.index(min(vertex for vertex in cycle if isinstance(vertex, int))) - 1
            cycle = cycle[first:] + cycle[:first]
            nodes = [vertex for vertex in cycle if isinstance(vertex, str)]
            shown = [*nodes[:_MOST_NODES_SHOWN], *["..."][: len(nodes) > _MOST_NODES_SHOWN], nodes[0]]
            statements = sorted((vertex for vertex in cycle if isinstance(vertex, int)), reverse=True)
            yield finding("dag-cycle", (dag.dependencies[index].line for index in statements), nodes=" -> ".join(shown))
