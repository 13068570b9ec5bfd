"""Connect to Ray, and map a function over a stream of shards."""

import importlib.util
import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar
from unittest import mock

from polyseme.base.errors import PolysemeError, ResourceError, missing_extra

logger = logging.getLogger(__name__)

S = TypeVar("S")
R = TypeVar("R")

LOCAL = "local"
_MOST_READERS = 8


@dataclass(frozen=True)
class Cluster:
    """`workers` copies of a model, each with `threads` cores and, unless on the CPU, a GPU."""

    workers: int
    threads: int
    device: str

    def map(
        self,
        readers: Sequence[Callable[[], Iterable[S]]],
        start_worker: Callable[[], Callable[[S], R]],
        *,
        in_order: bool = False,
    ) -> Iterator[R]:
        """Each reader streams shards in a task of its own. Each worker is started once.

        Ray gives the shard of a worker that dies to another, so work must be safe to repeat.
        """
        import ray.data
        from ray import cloudpickle

        def read(row: dict[str, Any]) -> Iterator[dict[str, Any]]:
            try:
                for shard in readers[row["id"][0]]():
                    yield {"item": [cloudpickle.dumps(shard)]}
            except PolysemeError as error:
                yield {"item": [cloudpickle.dumps(error)]}

        class Worker:
            """Returns a user's error as a value, so that it is raised without Ray's traceback."""

            def __init__(self) -> None:
                self.work: Callable[[S], R] | None = None

            def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
                item = cloudpickle.loads(row["item"])
                result: object
                try:
                    self.work = self.work or start_worker()
                    result = item if isinstance(item, PolysemeError) else self.work(item)
                except (PolysemeError, OSError) as error:
                    result = error
                return {"item": cloudpickle.dumps(result)}

        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = context.print_on_execution_start = False
        # Each shard is a block, or one worker would get thousands of them and the rest none.
        context.target_max_block_size = 1
        context.execution_options.preserve_order = in_order
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        at_once = min(len(readers), _MOST_READERS)
        shards = ray.data.from_items([{"id": i} for i in range(len(readers))]).map_batches(
            # Reading is hundreds of times faster than tagging, and must not starve it of cores.
            read, batch_size=1, num_cpus=0, compute=ray.data.TaskPoolStrategy(size=at_once)
        )  # fmt: skip
        results = shards.map(
            Worker,
            compute=ray.data.ActorPoolStrategy(size=self.workers, max_tasks_in_flight_per_actor=2),
            num_cpus=self.threads,
            num_gpus=int(self.device != "cpu"),
        )
        for row in results.iter_rows():
            result = cloudpickle.loads(row["item"])
            if isinstance(result, PolysemeError | OSError):
                raise result
            yield result


def plan(
    resources: dict[str, float], workers: int | None, threads: int, device: str | None
) -> Cluster:
    """As many workers as fit, on GPUs if the cluster has some and PyTorch is installed."""
    gpus = int(resources.get("GPU", 0))
    device = device or ("cuda" if gpus and importlib.util.find_spec("torch") else "cpu")
    room = int(resources.get("CPU", 0)) // threads
    room = room if device == "cpu" else min(room, gpus)
    if room < (workers or 1):
        raise ResourceError(
            f"Ray has {resources.get('CPU', 0):g} CPUs and {gpus} GPUs, which is room for {room} "
            f"worker(s) of {threads} thread(s) on {device}. Lower --workers or --threads."
        )
    return Cluster(workers or room, threads, device)


@contextmanager
def connect(
    address: str, workers: int | None, threads: int | None, device: str | None
) -> Iterator[Cluster]:
    """`local` starts a private Ray that listens on loopback alone."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    # Otherwise every run logs a false alarm about restarting actors.
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")
    if address == LOCAL:
        # Despite its name, this is how Ray is told to use loopback on every system.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    try:
        import ray.data
    except ImportError:
        raise missing_extra("ray", "--ray") from None
    quiet: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
    try:
        if address == LOCAL:
            # Even with the dashboard and statistics off, the dashboard's process would start,
            # and ask cloud providers' metadata services where it is.
            with mock.patch("ray._private.node.Node.start_api_server"):
                ray.init(LOCAL, include_dashboard=False, **quiet)
        else:
            ray.init(address, **quiet)
    except (ConnectionError, ValueError) as error:
        raise ResourceError(f"Cannot reach Ray at '{address}'. Is the cluster running?") from error
    try:
        cluster = plan(ray.cluster_resources(), workers, threads or 1, device)
        logger.info("Ray has %d worker(s) on %s.", cluster.workers, cluster.device)
        yield cluster
    finally:
        ray.shutdown()
