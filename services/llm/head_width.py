"""Reads the width of a model's attention heads, which decides if its key cache can be 8-bit."""

from common.models.catalogue import catalogue
from common.models.derived import DerivedFiles
from common.models.store import Model
from common.storage.files import write_atomically
from common.storage.home import Home

_BLOCK = 32


def can_quantise_keys(home: Home, model: Model) -> bool:
    """Whether the heads are a multiple of 32 wide. The answer is cached, as reading is slow."""
    if any(entry.name == model.name for entry in catalogue()["llm"]):
        return True
    derived = DerivedFiles.of(home, model.weights)
    note = derived.folder / "head-width.txt"
    derived.ensure(note, lambda: write_atomically(note, str(_head_width(model))), anew=False)
    return note.exists() and int(note.read_text()) % _BLOCK == 0


def _head_width(model: Model) -> int:
    import gguf

    fields = gguf.GGUFReader(model.weights).fields
    family = fields["general.architecture"].contents()
    if stated := fields.get(f"{family}.attention.key_length"):
        return int(stated.contents())
    width, heads = (
        fields[f"{family}.{key}"] for key in ("embedding_length", "attention.head_count")
    )
    return int(width.contents() // heads.contents())
