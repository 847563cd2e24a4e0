"""The Siamese pair head (Cheng et al. 2022, equation 1 and the text after it)."""

from torch import Tensor, nn


class PairHead(nn.Module):
    """Two fully connected layers over F_o = |F_1 - F_2|. The paper's S is the logit's sigmoid."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(width, 256)
        self.dropout = nn.Dropout(0.1)
        self.output = nn.Linear(256, 1)
        for layer in (self.hidden, self.output):
            nn.init.normal_(layer.weight, std=0.01)
            nn.init.zeros_(layer.bias)

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        """Map (..., width) embeddings, which broadcast, to (...) logits of "same class"."""
        energy = (first - second).abs()
        return self.output(self.dropout(self.hidden(energy).relu())).squeeze(-1)
