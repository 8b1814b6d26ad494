"""The names borrowed from PyTorch and TensorFlow, where a run of those is not the judge."""

import numpy as np
import pytest

import minigrad as mg


@pytest.mark.parametrize(
    "typed",
    [
        "x.var(0, keepdim=True)", "x.std(dim=0)", "x.max(1, keepdim=True)", "mg.sort(x, dim=0)",
        "x.transpose(0, 1)", "x.flatten(1)", "x.gather(0, x)", "x.grad_fn", "x.expand(2, 2)",
        "mg.Tensor(2, 3)", "mg.Tensor(2, 1)", "mg.Tensor(2, 3, 4)", "mg.from_numpy", "mg.Generator",
    ],
)  # fmt: skip
def test_what_means_something_else_in_pytorch_is_refused_with_the_namespace(typed):
    with pytest.raises(mg.MinigradError, match=r"import minigrad\.torch as torch"):
        eval(typed, {"mg": mg, "x": mg.ones(2, 2)})


def test_a_keras_loop_trains():
    class Line(mg.Module):
        def __init__(self, name=None):
            super().__init__(name=name)
            self.w = mg.Variable(mg.randn(1) * 0.1)

        def call(self, x):
            return self.w * x

    model, x = mg.nn.Sequential([Line("line")]), mg.constant([1.0, 2.0])
    optimizer, loss_of = mg.optim.SGD(0.1), mg.losses.MeanSquaredError()
    for _ in range(50):
        with mg.GradientTape() as tape:
            loss = loss_of(3 * x, model(x))
        grads, _ = mg.clip_by_global_norm(tape.gradient(loss, model.trainable_variables), 5.0)
        optimizer.apply_gradients(zip(grads, model.trainable_variables))
    assert mg.allclose(model[0].w, [3.0])


def test_sparse_gradients_stay_sparse_and_mean_the_same_as_dense():
    table = mg.Variable(np.ones((5, 1), np.float32))
    with mg.GradientTape() as tape:
        loss = mg.reduce_sum(mg.nn.embedding_lookup(table, [3, 3]))
    gradient = tape.gradient(loss, table)
    (clipped,), norm = mg.clip_by_global_norm([mg.add_n([gradient, gradient])], 1.0)
    assert (type(clipped), clipped.dtype, norm.item()) == (mg.IndexedSlices, np.float32, 4)
    assert clipped.to_dense().to_dense().ravel().tolist() == [0, 0, 0, 1, 0]


def test_clipping_by_the_joint_norm_can_be_differentiated():
    x, y = mg.randn(3), mg.randn(2, 2)
    assert mg.gradcheck(lambda x, y: mg.clip_by_global_norm([x, y], 0.5)[0][0], x, y)


def test_random_numbers_have_their_range_and_repeat_from_a_seed():
    def draw():
        mg.manual_seed(1)
        return [
            mg.randint(2, 4, (99,)),
            mg.randint(2, (99,)),
            mg.randperm(9),
            mg.randn_like(mg.ones(2, 3).float()),
        ]

    *whole, order, like = draw()
    assert all(map(np.array_equal, draw(), draw()))
    assert [set(x.tolist()) for x in whole] == [{2, 3}, {0, 1}]
    assert sorted(order.tolist()) == list(range(9)) != order.tolist()
    assert (like.shape, like.dtype) == ((2, 3), np.float32)


def test_arrays_are_copied_and_tensors_keep_their_past():
    array, x = np.ones(2), mg.ones(2, requires_grad=True)
    made = [mg.tensor(array), mg.convert_to_tensor(array)]
    array[0] = 9
    assert [t.tolist() for t in made] == [[1, 1]] * 2
    mg.convert_to_tensor(x).cpu().to("cpu").to(mg.float).t().to_dense().sum().backward()
    assert (x.grad.item(1), x.grad.dtype) == (1, np.float64)


@pytest.mark.parametrize(
    "typed",
    [
        "mg.add_n([])",
        "mg.add_n([mg.ones(2), mg.ones(1)])",
        "mg.one_hot([3], 3)",
        "mg.randint(0, 5)",
        "mg.ones(2).to('cuda')",
        "mg.ones(2, 2, 2).t()",
        "mg.clip_by_global_norm([mg.ones(2)], -1)",
    ],
)
def test_bad_arguments_are_refused(typed):
    with pytest.raises(mg.MinigradError):
        eval(typed)
