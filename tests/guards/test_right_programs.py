"""Right programs that look like mistakes. In tests, any warning of minigrad's is an error."""

import copy

import numpy as np
import pytest

import minigrad as mg
from minigrad import nn
from minigrad.nn import functional as F
from tests.guards.loops import (
    LABELS,
    STEPS,
    X,
    Y,
    both_styles,
    by_backward,
    by_tape,
    error,
    mlp,
    sgd,
    train,
)  # fmt: skip


def learns(step, optimizer, loss):
    before = loss().item()
    train(step, optimizer, loss)
    return loss().item() < before


@both_styles
@pytest.mark.parametrize("critic_steps", [1, 5])
def test_a_gan(step, critic_steps):
    generator = mlp(3)
    for_generator = sgd(generator.parameters())
    critic = mlp()
    for_critic, start = sgd(critic.parameters()), generator[0].weight.numpy()
    for _ in range(STEPS):
        fake = generator(X)
        for _ in range(critic_steps):
            step(for_critic, lambda x=fake: (critic(x.detach()) - critic(X)).mean())
        step(for_generator, lambda: -critic(generator(X)).mean())
    assert (generator[0].weight != start).all()


@both_styles
@pytest.mark.parametrize("how", ["left out", "flag", "no_grad", "detach", "loaded"])
def test_a_frozen_backbone(step, how):
    backbone, head = mlp(3), mlp()
    if how == "loaded":  # and made after the head
        backbone = mlp(3)
        backbone.load_state_dict(mlp(3).state_dict())
    backbone.requires_grad_(how != "flag")
    features = {"no_grad": mg.no_grad(backbone), "detach": lambda x: backbone(x).detach()}
    weights = head.parameters() + backbone.parameters() * (how not in ("left out", "loaded"))
    assert learns(step, sgd(weights), lambda: error(head(features.get(how, backbone)(X))))


@both_styles
def test_unfreezing_part_way(step):
    model = mlp()
    model[2].bias = nn.Parameter([0.0], requires_grad=False)
    optimizer = sgd(model.parameters())
    for frozen in (True, False):
        model[2].requires_grad = not frozen
        assert learns(step, optimizer, lambda: error(model(X)))


@both_styles
@pytest.mark.parametrize("wrap", [mg.no_grad, lambda f: f], ids=["no_grad", "recorded"])
@pytest.mark.parametrize("made", ["copied", "loaded", "averaged"])
def test_a_target_network(step, wrap, made):
    online = mlp()
    optimizer = sgd(online.parameters())
    target = copy.deepcopy(online) if made == "copied" else mlp()
    if made == "loaded":
        target.load_state_dict(online.state_dict())
    start = online[0].weight.numpy()
    for _ in range(STEPS):
        step(optimizer, lambda: error(online(X) - 0.9 * wrap(target)(X)))
        for ours, theirs in zip(target.parameters(), online.parameters()):
            if made == "averaged":
                ours.data = 0.9 * ours.data + 0.1 * theirs.data
    assert (online[0].weight != start).all()


@pytest.mark.parametrize("kind", [mg.Variable, nn.Parameter])
def test_a_target_computed_before_the_tape_from_the_same_weights(kind):
    w = kind(np.ones((3, 1)))
    optimizer = sgd([w])
    for _ in range(STEPS):
        later = X @ w
        by_tape(optimizer, lambda later=later: error(X @ w - 0.5 * later))
    assert (w != 1).all()


@both_styles
@pytest.mark.parametrize("computed", [False, True])
def test_an_unused_head(step, computed):
    model, spare = mlp(), mlp()

    def loss():
        if computed:
            other = spare(X)
            print(other.mean().item(), other.detach().numpy(), (other * 255).to(np.uint8) + 1)
        return error(model(X))

    assert learns(step, sgd(model.parameters() + spare.parameters()), loss)


def test_an_unused_variable_that_is_only_looked_at():
    w, spare = mg.Variable(np.ones((3, 1))), mg.Variable(1.0)
    optimizer = sgd([w, spare])
    for _ in range(STEPS):
        print(mg.exp(spare), spare.numpy())
        by_tape(optimizer, lambda: error(X @ w))
    assert spare == 1


def test_a_backbone_under_stop_recording():
    backbone, head = mg.Variable(np.eye(3)), mg.Variable(np.ones((3, 1)))
    optimizer = mg.optim.SGD(0.01)
    for _ in range(STEPS):
        with mg.GradientTape() as tape:
            with tape.stop_recording():
                features = X @ backbone
            loss = error(features @ head)
        optimizer.apply_gradients(zip(tape.gradient(loss, [backbone, head]), [backbone, head]))
    assert (backbone == np.eye(3)).all()


@both_styles
def test_a_gradient_with_respect_to_the_input(step):
    model = mlp()
    optimizer, x = sgd(model.parameters()), mg.tensor(X, requires_grad=True)
    assert learns(step, optimizer, lambda: error(model(x)))


@both_styles
def test_training_the_input_of_a_fixed_model(step):
    x = nn.Parameter(X)
    optimizer, model = sgd([x]), mlp()
    assert learns(step, optimizer, lambda: error(model(x)))


@both_styles
def test_a_gradient_penalty(step):
    critic = mlp()

    def loss():
        x = mg.tensor(X, requires_grad=True)
        (slope,) = mg.autograd.grad(critic(x).sum(), x, create_graph=True)
        return ((slope.norm(dim=1) - 1) ** 2).mean()  # the last bias plays no part in this

    assert learns(step, sgd(critic.parameters()), loss)


@both_styles
def test_tied_weights(step):
    model = nn.Sequential(nn.Linear(3, 3), nn.Tanh(), nn.Linear(3, 3))
    model[2].weight = model[0].weight
    assert learns(step, sgd(model.parameters()), lambda: error(model(X)))


@both_styles
@pytest.mark.parametrize("turn", [1, STEPS])
def test_two_optimizers_that_take_turns(step, turn):
    model = mlp()
    optimizers, before = [sgd(model[n].parameters()) for n in (0, 2)], error(model(X)).item()
    for n in range(2 * STEPS):
        step(optimizers[n // turn % 2], lambda: error(model(X)))
    assert error(model(X)) < before


@both_styles
@pytest.mark.parametrize("kind", [nn.Parameter, lambda x: mg.tensor(x, requires_grad=True)])
def test_adversarial_training(step, kind):
    model = mlp()
    optimizer, before = sgd(model.parameters()), error(model(X)).item()
    for _ in range(STEPS):
        x = kind(X)
        error(model(x)).backward()
        step(optimizer, lambda x=x: error(model(X + 0.01 * x.grad.sign())))
    assert error(model(X)) < before


def test_deliberate_accumulation():
    model = mlp()
    optimizer, before = sgd(model.parameters()), error(model(X)).item()
    for n in range(4 * STEPS):
        (error(model(X)) / 4).backward()
        if n % 4 == 3:
            optimizer.step()
            optimizer.zero_grad()
    assert error(model(X)) < before


@both_styles
def test_accumulation_by_the_optimizer(step):
    model = mlp()
    optimizer = mg.optim.SGD(model.parameters(), lr=0.01, gradient_accumulation_steps=4)
    assert learns(step, optimizer, lambda: error(model(X)))


@pytest.mark.parametrize("clear_between", [True, False])
@pytest.mark.parametrize("restore", ["subtract", "copy"])
def test_perturbing_the_weights_and_restoring_them(clear_between, restore):
    w = mg.tensor(3.0, requires_grad=True)
    optimizer = mg.optim.SGD([w], lr=0.1)
    for _ in range(3):
        optimizer.zero_grad()
        (w * w).backward()  # 2w
        kept, nudge = w.detach().copy(), 0.1 * w.grad
        w.data += nudge
        if clear_between:
            optimizer.zero_grad()
        (w * w).backward()  # 2.4w
        w.data = w.data - nudge if restore == "subtract" else kept
        optimizer.step()
    assert w.item() == pytest.approx(3 * (0.76 if clear_between else 0.56) ** 3)


@pytest.mark.parametrize("every", [1, 10])
@pytest.mark.parametrize("kind", [nn.Parameter, lambda x: mg.tensor(x, requires_grad=True)])
def test_an_update_by_hand_beside_an_optimizer(every, kind):
    model = mlp()
    optimizer, scale = sgd(model.parameters()), kind(1.0)
    for n in range(1, 2 * STEPS):
        by_backward(optimizer, lambda: error(scale * model(X)))
        if n % every == 0:
            scale.data -= 0.01 * scale.grad.item()
            scale.grad = None
    assert scale != 1


@both_styles
def test_replacing_the_head_and_then_the_optimizer(step):
    model = mlp()
    for _ in range(4):
        model[2] = nn.Linear(4, 1)
        assert learns(step, sgd(model.parameters()), lambda: error(model(X)))


@both_styles
def test_rounding_straight_through(step):
    model = mlp()

    def loss():
        y = model(X) * 255
        return error((y + (y.long() - y).detach()) / 255)

    assert learns(step, sgd(model.parameters()), loss)


@both_styles
def test_a_module_that_keeps_its_activations(step):
    class Keeping(nn.Module):
        def __init__(self):
            self.net, self.gain = mlp(), nn.Parameter(1.0)

        def forward(self, x):
            self.positive, self.last = self.gain.exp(), self.net(x)
            return self.positive * self.last

    model = Keeping()
    assert learns(step, sgd(model.parameters()), lambda: error(model(X)))
    assert len(model.parameters()) == 5


@both_styles
def test_distillation_and_log_probabilities(step):
    teacher, student = mlp(3), mlp(3)

    def loss():
        soft = F.cross_entropy(student(X), teacher(X).softmax(-1))
        log_p = student(X).log_softmax(-1)
        yes = F.binary_cross_entropy(student(X)[:, :1].sigmoid(), Y > 0)
        return soft + yes + F.nll_loss(log_p, LABELS) + F.cross_entropy(log_p, LABELS)

    assert learns(step, sgd(student.parameters()), loss)


def test_dropout_that_is_meant_at_prediction_time():
    class Uncertain(nn.Module):
        def __init__(self):
            self.drop = nn.Dropout(0.5)

        def forward(self, x):
            return F.dropout(x, 0.5, training=True), self.drop(x)

    model = Uncertain().eval()
    model.drop.train()
    assert all((out == 0).any() for out in (*model(X), F.dropout(X)))
