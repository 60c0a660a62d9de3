"""The sampling settings that each family of models asks for on its model card."""

Sampling = dict[str, float]

_FAMILIES: dict[str, Sampling] = {
    # Its card asks for the penalty when the weights are quantised.
    "qwen3": {"temperature": 0.7, "top_p": 0.8, "top_k": 20, "min_p": 0, "presence_penalty": 1.5},
    "smollm2": {"temperature": 0.2, "top_p": 0.9},
}
_ANY_OTHER: Sampling = {"temperature": 0.5, "top_p": 0.9}  # Ollama would take 1 for both

# For arguments, which are to be copied from the request.
LIKELIEST: Sampling = {"temperature": 0, "presence_penalty": 0}


def sampling_for(model: str) -> Sampling:
    """`model` is its name on a server, or the path of its file."""
    return next((one for name, one in _FAMILIES.items() if name in model.lower()), _ANY_OTHER)
