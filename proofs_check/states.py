"""When two learners are in the same state."""

import io
import pickle
from collections.abc import Hashable
from types import FunctionType
from typing import Any

import numpy as np

from sools.core.functions import FunctionClass
from sools.core.learner import Learner


class _Fingerprinter(pickle.Pickler):
    """Pickle walks any object graph, so it sees whatever state a subclass adds."""

    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream)
        self.essences: list[Hashable] = []
        self.engines: set[int] = set()

    def reducer_override(self, thing: Any) -> Any:
        if thing is tuple:
            return NotImplemented
        if type(thing) is np.ndarray and not thing.dtype.hasobject:
            return tuple, ((thing.dtype.str, thing.shape, thing.tobytes()),)
        if isinstance(thing, FunctionClass | type | FunctionType):  # shared by all copies
            return tuple, ((id(thing),),)
        if isinstance(thing, Learner):  # its engine's caches depend on the path; its essence not
            self.essences.append(thing.essence())
            self.engines.add(id(vars(thing)["_engine"]))
        return (tuple, ()) if id(thing) in self.engines else NotImplemented


def fingerprint(learner: Learner) -> Hashable:
    """Equal only for copies of one learner that will behave alike. It is never unpickled."""
    stream = io.BytesIO()
    pickler = _Fingerprinter(stream)
    pickler.dump(learner)
    return stream.getvalue(), *pickler.essences
