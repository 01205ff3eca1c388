"""Dense products by the faster of torch's two CPU libraries."""

from torch import Tensor, nn
from torch.nn.functional import conv2d

from linkcast.process import onednn_is_faster

FEW_ROWS = 1000
"""Below this, oneDNN's longer call costs more than its arithmetic saves."""


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """x @ weight.T + bias, for (rows, inputs) and (outputs, inputs)."""
    if not (x.is_cpu and len(x) >= FEW_ROWS and onednn_is_faster()):
        return nn.functional.linear(x, weight, bias)
    # A 1 x 1 convolution is torch's public way to oneDNN with gradients. The dilation changes
    # nothing, but without it a single thread is sent back to MKL.
    image = x.contiguous()[None, None].permute(0, 3, 1, 2)
    out = conv2d(image, weight[:, :, None, None], bias, dilation=2)
    return out.permute(0, 2, 3, 1).reshape(len(x), -1)


class Linear(nn.Linear):
    def forward(self, x: Tensor) -> Tensor:
        return linear(x, self.weight, self.bias)
