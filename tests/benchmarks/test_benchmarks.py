"""The benchmarks compare like with like. Nothing here is timed."""

import dataclasses

import pytest

from tests.benchmarks import engines, tensorflow_steps, workloads

SMALL = [
    workloads.chain("Scalar chain", (), rounds=5),
    workloads.chain("Vector chain", (8,), rounds=5),
    workloads.tiny_mlp(),
    workloads.mlp("Adam", [5, 7, 3], 4, "adam"),
    workloads.characters(),
    workloads.without_layers(workloads.characters()),
    workloads.rnn(steps=4),
    workloads.embedding("sgd", rows=20_000, width=4),
    workloads.embedding("lazy adam", rows=20_000, width=4),
]


@pytest.mark.parametrize("workload", SMALL, ids=lambda workload: workload.name)
@pytest.mark.parametrize("name", engines.OURS | engines.COMPILED | engines.PEERS)
def test_every_engine_follows_the_hand_written_losses(name, workload):
    pytest.importorskip(engines.MODULES.get(name, "minigrad"))
    workload = dataclasses.replace(workload, lr=0.02)  # so that a wrong update would show
    engine = (engines.OURS | engines.COMPILED | engines.PEERS)[name]
    engines.check_losses_agree({"NumPy": engines.numpy_by_hand(workload), name: engine(workload)})


def test_a_different_update_is_noticed():
    workload = dataclasses.replace(workloads.tiny_mlp(), lr=0.02)
    steps = {
        "right": engines.numpy_by_hand(workload),
        "wrong": engines.numpy_by_hand(dataclasses.replace(workload, lr=0.1)),
    }
    with pytest.raises(AssertionError, match="wrong"):
        engines.check_losses_agree(steps)


@pytest.mark.parametrize("name", tensorflow_steps.MODELS)
def test_a_keras_step_has_the_same_losses_through_the_namespace(name):
    both = map(pytest.importorskip, ["tensorflow", "minigrad.tensorflow"])
    model = tensorflow_steps.MODELS[name]
    engines.check_losses_agree({tf: tensorflow_steps.step_of(tf, *model) for tf in both})


@pytest.mark.parametrize("workload", SMALL[:-1], ids=lambda workload: workload.name)
def test_a_pytorch_step_has_the_same_losses_through_the_namespace(workload):
    workload = dataclasses.replace(workload, lr=0.02)
    ours = engines.pytorch(workload, module="minigrad.torch")
    engines.check_losses_agree({"NumPy": engines.numpy_by_hand(workload), "ours": ours})
