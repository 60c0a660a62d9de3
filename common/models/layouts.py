"""Finds a role's model among the files of a folder or repository outside the catalogue."""

import fnmatch
from collections.abc import Collection
from pathlib import PurePosixPath

from common.models.catalogue import Candidate, Layout, catalogue, layout_of
from common.runtime.errors import UserError

_OPTIONAL_FILES = ("rmvpe.pt",)  # only one of the pitch methods needs it
_USUAL_WEIGHTS = ("model.bin", "q4_k_m.gguf", "model.onnx")


def with_files(candidate: Candidate, listing: Collection[str], hint: str = "") -> Candidate:
    """Says which of `listing` the candidate needs. `hint` chooses among several models."""
    if not (layout := layout_of(candidate.role)):
        found = _with_catalogue_files(candidate, listing)
    elif ready := _weights_in(listing, candidate.role, layout, hint):
        weights = _choose(candidate, ready)
        files = (weights, *_companions(layout, weights, listing))
        found = candidate.model_copy(update={"files": files})
    else:
        found = _convertible(candidate, layout, listing)
    if missing := [file for file in found.files if file not in listing]:
        raise UserError(
            f"{candidate.name} has no {missing[0]}. "
            f"Add that file, or set {candidate.role}.model to a complete model."
        )
    return found


def _weights_in(listing: Collection[str], role: str, layout: Layout, hint: str) -> list[str]:
    return [
        file
        for file in sorted(listing)
        if file.endswith(layout.weights)
        and (role != "stt" or PurePosixPath(file).name == "model.bin")
        and hint.lower() in file.lower()
    ]


def _with_catalogue_files(candidate: Candidate, listing: Collection[str]) -> Candidate:
    """Uses the catalogue's file names, for a model of several fixed parts."""
    weights, *others = catalogue()[candidate.role][0].files
    converted = weights.replace("pytorch_model.bin", "model.safetensors")
    files = (converted if converted in listing else weights, *others)
    needed = tuple(file for file in files if file in listing or file not in _OPTIONAL_FILES)
    return candidate.model_copy(update={"files": needed})


def _choose(candidate: Candidate, ready: list[str]) -> str:
    usual = [file for file in ready if file.lower().endswith(_USUAL_WEIGHTS)]
    choices = usual or ready
    if len(choices) > 1:
        example = f"{candidate.local}/" if candidate.local else f"{candidate.repo}:"
        raise UserError(
            f"{candidate.name} holds {len(choices)} models. "
            f"Name one in {candidate.role}.model, such as {example}{choices[0]}."
        )
    return choices[0]


def _companions(layout: Layout, weights: str, listing: Collection[str]) -> list[str]:
    extras = (file for one in layout.may_have for file in sorted(fnmatch.filter(listing, one)))
    return [*(file.format(weights=weights) for file in layout.needs), *extras]


def _convertible(candidate: Candidate, layout: Layout, listing: Collection[str]) -> Candidate:
    for known in catalogue()[candidate.role]:
        if known.convert and known.files[0] in listing:
            return candidate.model_copy(update={"files": known.files, "convert": known.convert})
    raise UserError(
        f"{candidate.name} holds no {layout.weights} model for {candidate.role}. "
        f"Set {candidate.role}.model to one that does, "
        f"such as {catalogue()[candidate.role][0].name}."
    )
