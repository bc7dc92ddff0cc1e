from dataclasses import replace

import numpy as np
import pytest
import torch
from shapes import sphere

from dentoceph.dental.config import COMPACT, PAPER, PRESETS
from dentoceph.dental.graph import build_graph
from dentoceph.dental.model import DentalModel, Networks, Tuning
from dentoceph.dental.networks.batch import make_batch
from dentoceph.dental.networks.dllnet import DLLNet
from dentoceph.dental.networks.layers import symmetric_average
from dentoceph.dental.networks.meshsegnet import MeshSegNet
from dentoceph.dental.sampling import make_cells
from dentoceph.dental.surface import Surface
from dentoceph.models.calibration import Calibration
from dentoceph.models.description import BUNDLED
from dentoceph.models.folder import read_model, write_model

CPU = torch.device("cpu")


def graph(config, radius):
    return build_graph(
        make_cells(Surface.of(sphere(radius, 20)), config.spacing_mm), config.spacing_mm, config.radii_mm
    )


def test_pooling_and_its_gradient_are_the_papers_equation_1():
    cells = graph(COMPACT.coarse, 2.0)
    batch, count = make_batch([cells], COMPACT.coarse, CPU), len(cells.cells)
    adjacency, ball = torch.zeros(count, count), cells.neighbourhoods[3]
    adjacency[np.arange(count).repeat(ball.counts), ball.members.astype(int)] = 1
    scale = torch.diag(adjacency.sum(dim=1) ** -0.5)
    x = torch.randn(len(batch.features), 5, generator=torch.Generator().manual_seed(0), requires_grad=True)
    sparse, dense = symmetric_average(x, batch.pools[3])[:count], scale @ adjacency @ scale @ x[:count]
    torch.testing.assert_close(sparse, dense)
    torch.testing.assert_close(*(torch.autograd.grad(pooled.square().sum(), x)[0] for pooled in (sparse, dense)))


@pytest.mark.parametrize("preset", PRESETS)
def test_every_weight_of_dllnet_is_learnt_and_attention_is_the_product(preset):
    config = PRESETS[preset].coarse
    torch.manual_seed(0)
    network = DLLNet(config, tags=0, landmarks=3)
    torch.nn.init.normal_(network.transformer.matrix.weight, std=0.01)
    batch = make_batch([graph(config, 1.5), graph(config, 2.0)], config, CPU)
    maps = network(batch, torch.tensor([[0, 1], [2, 1]]))
    assert batch.features.shape[1] == 24
    assert maps.positions.shape == (2, 2, 3)
    torch.testing.assert_close(maps.attention, maps.heat * maps.area)
    sum(output.square().sum() for output in maps).backward()
    assert [name for name, weight in network.named_parameters() if not weight.grad.any()] == []


def test_the_paper_preset_has_the_published_widths():
    network = DLLNet(PAPER.coarse, tags=0, landmarks=3)
    widths = [block[-3].out_features for block in (network.first_mlp, network.second_mlp, network.fusion.rest[-1])]
    assert widths == [64, 512, 128]
    assert network.context is None


@pytest.mark.parametrize("preset", PRESETS)
def test_an_inputs_answer_does_not_depend_on_the_rest_of_its_batch(preset):
    config = replace(PRESETS[preset].teeth, extent_mm=30.0)
    network, first, second = MeshSegNet(config).eval(), graph(config, 3.0), graph(config, 5.0)
    with torch.no_grad():
        alone, together = (network(make_batch(graphs, config, CPU)).kinds for graphs in ([first], [second, first]))
    torch.testing.assert_close(alone, together[len(second.cells) :], atol=1e-4, rtol=1e-4)


def test_a_model_folder_reads_back(tmp_path):
    model = DentalModel(Networks(COMPACT), Calibration([0.5, 1, 0, 0, 0], 1.0), "trial", Tuning(0.3))
    write_model(model, tmp_path)
    again = read_model(Networks, tmp_path)
    assert (again.version, again.calibration, again.tuning) == ("trial", model.calibration, Tuning(0.3))
    assert again.networks.preset == model.networks.preset
    torch.testing.assert_close(again.networks.state_dict(), model.networks.state_dict(), atol=1e-3, rtol=1e-3)


def test_the_shipped_weights_are_small_plain_arrays():
    files = list(BUNDLED["jaw"].glob("*.npz"))
    assert len(files) == len([*read_model(Networks).networks.children()])
    assert sum(path.stat().st_size for path in files) < 12e6
    for path in files:
        with np.load(path, allow_pickle=False) as arrays:
            assert all(np.isfinite(values).all() for values in arrays.values())
