"""The five questions that minigrad exists to answer, each typed as a learner would type it."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import minigrad as mg
from minigrad import nn
from tests.optim.recipes import weights_of

X = np.random.default_rng(0).normal(size=(12, 3))
Y = np.arange(12) % 2
BATCHES = [(X[i : i + 4], Y[i : i + 4]) for i in (0, 4, 8)]
loss_object = mg.losses.SparseCategoricalCrossentropy(from_logits=True)
criterion = nn.CrossEntropyLoss()


def new_model():
    mg.manual_seed(0)
    return nn.Sequential(nn.Linear(3, 2))


def after_one_step(lr):
    """The weights after one step of gradient descent on all the data, worked out in NumPy."""
    weight, bias = new_model().state_dict().values()
    odds = np.exp(X @ weight.T + bias)
    error = (odds / odds.sum(1, keepdims=True) - np.eye(2)[Y]) / len(X)
    return np.concatenate([(weight - lr * error.T @ X).ravel(), bias - lr * error.sum(0)])


def tape_gradients(model, x, y):
    with mg.GradientTape() as tape:
        logits = model(x, training=True)
        loss_value = loss_object(y_true=y, y_pred=logits)
    return tape.gradient(loss_value, model.trainable_weights)


class TestWhereIsZeroGradInKeras:
    def test_a_tape_stores_nothing_while_backward_adds(self):
        w = mg.tensor(3.0, requires_grad=True)
        for passes in (1, 2):
            with mg.GradientTape() as tape:
                loss = w * w
            assert tape.gradient(loss, w).numpy() == 6
            (w * w).backward()
            assert w.grad.item() == 6 * passes

    def test_pytorch_sums_into_grad(self):
        model = new_model()
        param_lists = [[model[0].weight], [model[0].bias]]
        optimizer = mg.optim.SGD(itertools.chain(*param_lists), lr=0.1)
        optimizer.zero_grad()
        for x, y in BATCHES:
            criterion(model(mg.tensor(x)), mg.tensor(y)).backward()
        optimizer.step()
        assert_allclose(weights_of(model), after_one_step(lr=0.3))

    def test_with_a_tape_you_collect_the_lists(self):
        model, optimizer = new_model(), mg.optim.SGD(learning_rate=0.1)
        collected = [tape_gradients(model, x, y) for x, y in BATCHES]
        grads = [mg.reduce_mean(mg.stack(parts), axis=0) for parts in zip(*collected)]
        optimizer.apply_gradients(zip(grads, model.trainable_variables))
        assert_allclose(weights_of(model), after_one_step(lr=0.1))

    def test_or_keep_the_sums_in_variables(self):
        model, optimizer = new_model(), mg.optim.SGD(learning_rate=0.1)
        sums = [mg.Variable(mg.zeros_like(v), trainable=False) for v in model.trainable_variables]
        for x, y in BATCHES:
            for total, grad in zip(sums, tape_gradients(model, x, y)):
                total.assign_add(grad)
        optimizer.apply_gradients(zip(sums, model.trainable_variables))
        assert_allclose(weights_of(model), after_one_step(lr=0.3))

    def test_gradient_accumulation_steps_averages(self):
        model = new_model()
        optimizer = mg.optim.SGD(learning_rate=0.1, gradient_accumulation_steps=3)
        for x, y in BATCHES:
            optimizer.apply_gradients(zip(tape_gradients(model, x, y), model.trainable_variables))
        assert_allclose(weights_of(model), after_one_step(lr=0.1))


class TestWhatIsApplyGradientsInPyTorch:
    def test_a_rule_on_data(self):
        def update_function(param, grad, learning_rate):
            return param - learning_rate * grad

        model = new_model()
        assert all(p.grad is None for p in model.parameters())
        criterion(model(X), Y).backward()
        for p in model.parameters():
            p.data = update_function(p.data, p.grad, 0.1)
        assert_allclose(weights_of(model), after_one_step(lr=0.1))

    def test_a_rule_under_no_grad(self):
        model = new_model()
        criterion(model(X), Y).backward()
        with mg.no_grad():
            for p in model.parameters():
                p.copy_(p - 0.1 * p.grad)
        assert_allclose(weights_of(model), after_one_step(lr=0.1))

    def test_gradients_as_values_put_into_grad(self):
        model = new_model()
        optimizer = mg.optim.SGD(model.parameters(), lr=0.1)
        grads = mg.autograd.grad(criterion(model(X), Y), model.parameters())
        for p, g in zip(model.parameters(), grads):
            p.grad = g
        optimizer.step()
        assert_allclose(weights_of(model), after_one_step(lr=0.1))

    def test_gradient_may_be_called_inside_the_block(self):
        model, optimizer = new_model(), mg.optim.SGD(0.1)
        with mg.GradientTape() as tape:
            loss = loss_object(Y, model(X))
            gradients = tape.gradient(loss, model.trainable_variables)
            optimizer.apply_gradients(zip(gradients, model.trainable_variables))
        assert_allclose(weights_of(model), after_one_step(lr=0.1))

    def test_but_not_on_a_loss_computed_before_it(self):
        model = new_model()
        loss = loss_object(Y, model(X))
        with mg.GradientTape() as tape, pytest.raises(mg.MinigradError, match="before"):
            tape.gradient(loss, model.trainable_variables)


class TestWhyDoesAccumulationBreakWithGather:
    MICRO_BATCHES = ([0, 2], [2, 2], [3, 0])
    # Each use of row r adds 2 * table[r] / 6 to the gradient of the mean square.
    FULL_BATCH = np.array([[2 * 2 * 1], [0], [3 * 2 * 3], [1 * 2 * 4]]) / 6

    def gradients(self):
        table = mg.Variable([[1.0], [2.0], [3.0], [4.0]], dtype=mg.float32)
        for ids in self.MICRO_BATCHES:
            with mg.GradientTape() as tape:
                loss = mg.reduce_mean(mg.square(mg.gather(table, mg.constant(ids))))
            yield tape.gradient(loss, table)

    def test_the_usual_workaround_works(self):
        total = None
        for g in self.gradients():
            assert type(g) == mg.IndexedSlices  # noqa: E721
            dense = mg.scatter_nd(mg.expand_dims(g.indices, 1), g.values, g.dense_shape)
            if total is None:
                total = dense / len(self.MICRO_BATCHES)
            else:
                total += dense / len(self.MICRO_BATCHES)
        assert_allclose(total.numpy(), self.FULL_BATCH, rtol=1e-6)

    def test_and_is_not_needed(self):
        total = 0
        for g in self.gradients():
            total += g / len(self.MICRO_BATCHES)
        assert isinstance(total, mg.IndexedSlices)
        assert_allclose(mg.convert_to_tensor(total).numpy(), self.FULL_BATCH, rtol=1e-6)


class TestWhereDoesZeroGradGo:
    def run(self, order, leftover=False, kind=mg.optim.Adam, lr=0.01):
        model = new_model()
        optimizer = kind(model.parameters(), lr=lr)
        if leftover:
            model(X).sum().backward()
        for _ in range(20):
            loss = criterion(model(X), Y)
            for call in order.split():
                getattr(loss if call == "backward" else optimizer, call)()
        return weights_of(model), loss.item()

    def test_first_and_last_agree_bit_for_bit(self):
        first, last = self.run("zero_grad backward step"), self.run("backward step zero_grad")
        assert_array_equal(first[0], last[0])

    def test_unless_a_gradient_was_left_over(self):
        clean = self.run("zero_grad backward step")[0]
        assert_array_equal(self.run("zero_grad backward step", leftover=True)[0], clean)
        assert not np.allclose(self.run("backward step zero_grad", leftover=True)[0], clean)

    def test_in_between_would_learn_nothing(self):
        with pytest.raises(mg.MinigradError, match=r"between backward\(\) and step\(\)"):
            self.run("backward zero_grad step")

    def test_never_clearing_can_look_better_and_gets_a_warning(self):
        with pytest.warns(mg.StaleGradientWarning, match="zero_grad"):
            _, forgetful = self.run("backward step", kind=mg.optim.SGD, lr=0.001)
        assert forgetful < self.run("zero_grad backward step", kind=mg.optim.SGD, lr=0.001)[1]


class TestWhyDoesApplyFail:
    def test_it_needs_to_know_its_variables(self):
        model, optimizer = new_model(), mg.optim.SGD(learning_rate=0.1)
        grads = tape_gradients(model, X, Y)
        with pytest.raises(ValueError, match=r"optimizer\.build\(variables\)"):
            optimizer.apply(grads)
        optimizer.build(model.trainable_weights)
        optimizer.apply(grads)
        assert_allclose(weights_of(model), after_one_step(lr=0.1))

    def test_an_earlier_call_builds_it_too(self):
        model, optimizer = new_model(), mg.optim.SGD(learning_rate=0.1)
        grads = tape_gradients(model, X, Y)
        optimizer.apply_gradients(zip(grads, model.trainable_weights))
        optimizer.apply(grads)
        assert_allclose(weights_of(model), after_one_step(lr=0.2))

    def test_zip_star_turns_pairs_back_into_two_lists(self):
        model, optimizer = new_model(), mg.optim.SGD(learning_rate=0.1)
        grads_and_vars = zip(tape_gradients(model, X, Y), model.trainable_weights)
        grads, trainable_variables = zip(*grads_and_vars)
        optimizer.apply(grads, trainable_variables)
        assert_allclose(weights_of(model), after_one_step(lr=0.1))
