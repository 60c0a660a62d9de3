"""Classifies a request by intent, using the examples in `lang/en/examples.toml`."""

import asyncio
import hashlib
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cache
from itertools import pairwise
from typing import Self

import numpy as np

from common.config.settings import Config
from common.models import store
from common.models.derived import DerivedFiles, write_arrays
from common.models.store import Model
from common.runtime.errors import UserError
from common.storage.home import Home
from services.brain.lang import read_table
from services.brain.language.stems import stems
from services.brain.understanding.encoder import SentenceEncoder, Vectors

# Labels that are not tools. "unable" is a third, but needs no special handling.
TALK, SMART_HOME = "talk", "smart_home"

_SHARPNESS = 2.0  # how fast an example's weight falls with its distance
_RIDGE = 0.05
_WORDS_WEIGHT = 0.15  # exact words tell "add" from "take off"; the encoder does not
_WORD_BINS = 4096


@cache
def examples() -> dict[str, list[str]]:
    return {label: text.strip().splitlines() for label, text in read_table("examples").items()}


@cache
def typical_stems(label: str) -> frozenset[str]:
    """Returns the stems that recur in a label's examples: its wording, not its arguments."""
    counts = Counter(stem for one in examples().get(label, ()) for stem in set(stems(one)))
    return frozenset(stem for stem, count in counts.items() if count > 1 and not stem.isdecimal())


@dataclass(frozen=True)
class _RidgeModel:
    """Kernel ridge regression of each label on the examples' vectors, words and word pairs."""

    vectors: Vectors
    weights: Vectors
    word_weights: Vectors

    @classmethod
    def of(cls, encoder: SentenceEncoder, labelled: Mapping[str, Sequence[str]]) -> Self:
        sentences = [one for listed in labelled.values() for one in listed]
        vectors, bags = encoder.encode(sentences), np.array(list(map(_bag_of_words, sentences)))
        targets = np.eye(len(labelled)).repeat(list(map(len, labelled.values())), axis=0)
        likeness = _kernel(vectors @ vectors.T) + _WORDS_WEIGHT * bags @ bags.T
        weights = np.linalg.solve(likeness + _RIDGE * np.eye(len(vectors)), targets).astype("f")
        return cls(vectors, weights, _WORDS_WEIGHT * bags.T @ weights)


class IntentClassifier:
    """Scores a request against each tool. Fitting takes seconds, so it is cached on disk."""

    def __init__(self, home: Home, model: Model) -> None:
        self._encoder = SentenceEncoder(model)
        self._descriptions: dict[str, Vectors] = {}
        inputs = repr((examples(), _SHARPNESS, _RIDGE, _WORDS_WEIGHT))
        digest = hashlib.sha256(inputs.encode()).hexdigest()[:12]
        file = DerivedFiles.of(home, model.weights).folder / f"intents-{digest}.npz"
        if file.exists():
            with np.load(file) as arrays:
                self._fit = _RidgeModel(**arrays)
        else:
            self._fit = _RidgeModel.of(self._encoder, examples())
            with suppress(OSError):  # then it is fitted at each start
                file.parent.mkdir(parents=True, exist_ok=True)
                write_arrays(file, asdict(self._fit))

    def scores(self, request: str) -> dict[str, float]:
        """Returns a score for each label: near 1 for a match, and near 0 otherwise."""
        (vector,) = self._encoder.encode([request])
        scores = _kernel(self._fit.vectors @ vector) @ self._fit.weights
        scores += _bag_of_words(request) @ self._fit.word_weights
        return dict(zip(examples(), scores.tolist(), strict=True))

    def likeness(self, request: str, descriptions: Sequence[str]) -> list[float]:
        """Returns the request's cosine with each description, for tools with no examples."""
        for new in set(descriptions) - self._descriptions.keys():
            (self._descriptions[new],) = self._encoder.encode([new])
        (vector,) = self._encoder.encode([request])
        return [float(self._descriptions[one] @ vector) for one in descriptions]


class ClassifierLoader:
    """Loads the classifier in a thread, so that skills can answer meanwhile."""

    def __init__(self, home: Home, config: Config) -> None:
        self.problem: str | None = None  # for the owner
        self._home = home
        self._config = config
        self._loading: asyncio.Task[IntentClassifier | None] | None = None

    @property
    def is_loaded(self) -> bool:
        return bool(self._loading and self._loading.done())

    async def get(self) -> IntentClassifier | None:
        self._loading = self._loading or asyncio.create_task(asyncio.to_thread(self._load))
        return await asyncio.shield(self._loading)

    def _load(self) -> IntentClassifier | None:
        try:
            return IntentClassifier(self._home, store.require("encoder", self._home, self._config))
        except UserError as error:
            self.problem = f"The language model is offered no tools. {error}"
            return None


def _bag_of_words(sentence: str) -> Vectors:
    words, bag = stems(sentence), np.zeros(_WORD_BINS, np.float32)
    for term in (*words, *map(" ".join, pairwise(["^", *words]))):
        bag[zlib.crc32(term.encode()) % _WORD_BINS] = 1
    bag /= max(bag.sum(), 1) ** 0.5
    return bag


def _kernel(cosines: Vectors) -> Vectors:
    likeness: Vectors = np.exp(_SHARPNESS * (cosines - 1))
    return likeness
