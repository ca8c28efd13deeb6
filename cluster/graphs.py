"""A flow's dask graph as plain steps, which run alike in this process and on a cluster."""

import functools
import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import dask.core
import dask.local
import dask.optimization

from ichnos.cluster.tasks import attempt


class Step(NamedTuple):
    """A task: `function` takes the results of `needs`, in order."""

    function: Callable[..., Any]
    needs: list[Any]


def steps(graph: Mapping[Any, Any], keys: Sequence[Any]) -> dict[Any, Step]:
    """The steps that `keys` need."""
    needed, dependencies = dask.optimization.cull(dict(graph), list(keys))
    return {
        key: Step(functools.partial(_evaluate, key, task, list(dependencies[key])), list(dependencies[key]))
        for key, task in needed.items()
    }


def run_in_process(steps: dict[Any, Step], keys: Sequence[Any], report: Callable[[int], None]) -> list[Any]:
    done = itertools.count(1)

    def run(step: Step, *inputs: Any) -> Any:
        result = attempt(step.function, *inputs)
        report(next(done))
        return result

    graph = {key: (functools.partial(run, step), *step.needs) for key, step in steps.items()}
    return list(dask.local.get_sync(graph, list(keys)))


def _evaluate(key: Any, task: Any, needs: list[Any], *inputs: Any) -> Any:
    # Quoted, or dask would look for keys and tasks inside the inputs.
    given = {need: (dask.core.literal(value),) for need, value in zip(needs, inputs, strict=True)}
    return dask.core.get({**given, key: task}, [key])[0]
