"""The width of a model's attention heads, which decides how small its cache can be kept."""

from common.models.catalogue import catalogue
from common.models.derived import DerivedFiles
from common.models.store import Model
from common.storage.files import write_atomically
from common.storage.home import Home

_BLOCK = 32


def has_usual_heads(home: Home, model: Model) -> bool:
    """The owner's own file is read once, since that takes some seconds."""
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
