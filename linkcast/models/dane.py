"""DANE: spectral embeddings of structure and of content, their consensus, and its update."""

import numpy as np
import scipy.linalg
import scipy.sparse as sp
from pydantic import NonNegativeFloat, PositiveInt

from linkcast.features.content import node_content
from linkcast.features.idle import Fade, faded
from linkcast.features.similarity import nearest_neighbours, unit_rows
from linkcast.features.spectrum import Spectrum
from linkcast.graph.history import History
from linkcast.graph.matrices import damp
from linkcast.graph.pairs import Labelled
from linkcast.models.embedding import EmbeddingModel
from linkcast.models.variants import Variants, best_variant
from linkcast.settings import Settings


class DANEParams(Settings):
    dim: Variants[PositiveInt] = (32, 8, 16, 64, 128)
    """Eigenvectors of each view, and the embedding size."""
    neighbours: PositiveInt = 20
    """Each node keeps its content similarity to this many others."""
    regulariser: NonNegativeFloat = 1.0
    """This multiple of the mean degree is added to every degree. The paper has 0."""
    text: bool = True
    """False leaves out the view of text and attributes."""
    online: bool = True
    """False solves the eigenproblems again for a longer history: the paper's DANE-O."""
    fade: Fade = 0.7


def consensus(views: list[np.ndarray]) -> np.ndarray:
    """Y P, where Y joins the views and P holds the top solutions of Y'Y p = gamma B p.

    B is the block diagonal of Y'Y, so these are the directions in which the views agree most.
    """
    views = [view for view in views if view.shape[1]]
    if len(views) == 1:
        return views[0]
    joined = np.hstack(views)
    within = scipy.linalg.block_diag(*(view.T @ view for view in views))
    within += np.diag(1e-8 * within.diagonal() + 1e-30)
    directions = scipy.linalg.eigh(joined.T @ joined, within)[1][:, ::-1]
    return joined @ directions[:, : max(view.shape[1] for view in views)]


def aligned(z: np.ndarray, old: np.ndarray) -> np.ndarray:
    """`z` turned and scaled to lie as `old` does on the nodes that both have."""
    shared = z[: len(old)]
    left, _, right = np.linalg.svd(shared.T @ old, full_matrices=False)
    return z @ (left @ right) * (np.linalg.norm(old) / max(float(np.linalg.norm(shared)), 1e-30))


class DANE(EmbeddingModel[DANEParams]):
    """The offline model on the cumulative graph, and the online model for what comes later."""

    Params = DANEParams
    citation = "Li, Dani, Hu, Tang, Chang and Liu 2017"

    spectra: list[Spectrum]

    @property
    def needs(self) -> frozenset[str]:
        return frozenset({"text"} if self.params.text else ())

    def views(self, history: History) -> list[sp.csr_array]:
        """The graph of links and, if nodes have content, the graph of its similarity."""
        structure = damp(history.adjacency(weighted=True))
        content = node_content(history) if self.params.text else None
        if content is None:
            return [structure]
        similar = nearest_neighbours(unit_rows(content), self.params.neighbours)
        return [structure, similar.maximum(similar.T).tocsr()]

    def _solve(self, history: History, rank: int) -> list[Spectrum]:
        p = self.params
        return [Spectrum.of(view, rank, p.regulariser, self.rng) for view in self.views(history)]

    def embed(self, history: History, validation: Labelled) -> np.ndarray:
        full = self._solve(history, max(self.params.dim))

        def attempt(rank: int) -> tuple[np.ndarray, tuple[np.ndarray, list[Spectrum]]]:
            spectra = [spectrum.first(rank) for spectrum in full]
            joint = consensus([spectrum.vectors for spectrum in spectra])
            joint = joint * (history.n**0.5 / np.linalg.norm(joint))
            return faded(joint, history, self.params.fade), (joint, spectra)

        z, (self.joint, self.spectra) = best_variant(self, self.params.dim, attempt, validation)
        return z

    def extend(self, history: History) -> np.ndarray:
        if self.params.online:
            # A view that first appears now has no solution to update, and is left out.
            views = zip(self.spectra, self.views(history), strict=False)
            self.spectra = [spectrum.perturbed(view).swept() for spectrum, view in views]
        else:
            self.spectra = self._solve(history, self.joint.shape[1])
        self.joint = aligned(consensus([one.vectors for one in self.spectra]), self.joint)
        return faded(self.joint, history, self.params.fade)
