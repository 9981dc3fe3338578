"""When two learners are in the same state."""

import io
import pickle
from types import FunctionType
from typing import Any

import numpy as np
from sools.core.regression import Regression
from sools.core.survivors import Survivors

from sools.core.functions import FunctionClass
from sools.core.learner import Learner


class _Fingerprinter(pickle.Pickler):
    """Pickle walks any object graph, so it sees whatever state a subclass adds."""

    def reducer_override(self, thing: Any) -> Any:
        if thing is tuple:
            return NotImplemented
        if type(thing) is np.ndarray and not thing.dtype.hasobject:
            return tuple, ((thing.dtype.str, thing.shape, thing.tobytes()),)
        if isinstance(thing, FunctionClass | type | FunctionType):  # shared by all copies
            return tuple, ((id(thing),),)
        if isinstance(thing, Survivors):
            return tuple, (thing.members,)
        # Only a regression's caches are left out. On a learner, an underscore may be a subclass's
        # own state, or the cache of a method that the subclass has made depend on the path.
        if type(thing) is Regression:
            return tuple, ([item for item in vars(thing).items() if not item[0].startswith("_")],)
        return NotImplemented


def fingerprint(learner: Learner) -> bytes:
    """Equal only for copies of one learner that will behave alike. It is never unpickled."""
    stream = io.BytesIO()
    _Fingerprinter(stream).dump(learner)
    return stream.getvalue()
