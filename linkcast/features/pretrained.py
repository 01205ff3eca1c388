"""Load a Hugging Face encoder in the form that runs fastest on a device."""

from functools import cache
from typing import Any

from linkcast.errors import LinkcastError
from linkcast.process import onednn_is_faster


def precision(device: str) -> Any:
    """bfloat16 if the hardware has instructions for it; emulated, it is slower than float32."""
    import torch

    if device == "cpu":
        has = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
    else:
        has = torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if has else torch.float32


@cache
def load_tokenizer(name: str) -> Any:
    return _load("AutoTokenizer", name)


@cache
def load_encoder(name: str, device: str) -> Any:
    import torch

    dtype = precision(device)
    encoder = _load("AutoModel", name, use_safetensors=True).to(device, dtype).eval()
    if device == "cpu" and onednn_is_faster():
        for module in encoder.modules():
            if type(module) is torch.nn.Linear:
                _prepack(module)
        if dtype == torch.bfloat16:  # two products through oneDNN beat torch's fused attention
            encoder.set_attn_implementation("eager")
    return encoder


def _prepack(layer: Any) -> None:
    """Lay the weights out for oneDNN once and not in every call, as torch's compiler would."""
    import torch

    onednn = torch.ops.mkldnn
    packed = onednn._reorder_linear_weight(layer.weight.detach(), 512)
    layer.forward = lambda x: onednn._linear_pointwise(x, packed, layer.bias, "none", [], "")


def _load(loader: str, name: str, **options: Any) -> Any:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return getattr(transformers, loader).from_pretrained(name, **options)
    except (OSError, ValueError) as error:
        raise LinkcastError(
            f"Cannot load the text model '{name}'. It is downloaded from huggingface.co on first "
            "use: connect once, or set `text.model` to a folder that holds it.\n"
            f"Cause: {str(error).splitlines()[0]}"
        ) from None
