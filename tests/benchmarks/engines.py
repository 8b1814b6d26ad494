"""For each engine, a function that turns a workload into its training step.

A step clears, runs forward and backward on each micro-batch, updates, and returns the last loss.
"""

from functools import partial
from importlib import import_module
from importlib.util import find_spec
from types import SimpleNamespace

import numpy as np

import minigrad as mg
from tests.benchmarks import by_hand


def _library(module, functional, **others):
    names = {"tanh": module.tanh, "sum": module.sum, "mean": module.mean}
    for name in ("relu", "linear", "cross_entropy", "embedding"):
        names[name] = getattr(functional, name)
    return SimpleNamespace(**names | others)


def _model(workload, module, lib):
    """The loss of a batch, a function that lists the parameters, and the batches as tensors."""
    batches = [[module.tensor(x) for x in batch] for batch in workload.batches]
    if workload.layers is None:
        params = [module.tensor(p, requires_grad=True) for p in workload.params]
        return partial(workload.loss, lib, params), lambda: params, batches
    model = module.nn.Sequential(*workload.layers(module.nn)).float()
    for parameter, start in zip(model.parameters(), workload.params, strict=True):
        parameter.data = module.tensor(start)
    criterion = module.nn.CrossEntropyLoss()
    # A tape's loop asks the model for its variables at every step, as Keras users write it.
    listing = (lambda: model.trainable_variables) if module is mg else model.parameters
    return lambda x, labels: criterion(model(x), labels), listing, batches


def _minigrad(workload, compiled):
    loss_of, variables, batches = _model(workload, mg, _library(mg, mg.nn.functional))
    loss_of = mg.compile(loss_of) if compiled else loss_of
    if workload.optimizer == "sgd":
        optimizer = mg.optim.SGD(variables(), lr=workload.lr)
    else:
        lazy = workload.optimizer == "lazy adam"
        optimizer = mg.optim.Adam(variables(), lr=workload.lr, lazy=lazy)
    return loss_of, variables, batches, optimizer


def _backward_step(loss_of, batches, optimizer):
    def step():
        optimizer.zero_grad()
        for batch in batches:
            loss = loss_of(*batch)
            loss.backward()
        optimizer.step()
        return loss

    return step


def minigrad_backward(workload, compiled=False):
    loss_of, _, batches, optimizer = _minigrad(workload, compiled)
    return _backward_step(loss_of, batches, optimizer)


def minigrad_tape(workload, compiled=False):
    loss_of, variables, batches, optimizer = _minigrad(workload, compiled)

    def step():
        total = None
        for batch in batches:
            with mg.GradientTape() as tape:
                loss = loss_of(*batch)
            grads = tape.gradient(loss, variables())
            total = grads if total is None else [a + b for a, b in zip(total, grads)]
        optimizer.apply_gradients(zip(total, variables()))
        return loss

    return step


def pytorch(workload, compiled=False, module="torch"):
    torch = import_module(module)
    if module == "torch":
        torch.set_num_threads(1)
    functional = torch.nn.functional
    sparse = workload.params[0].ndim == 2 and len(workload.params[0]) > 10_000
    lib = _library(torch, functional, embedding=partial(functional.embedding, sparse=sparse))
    loss_of, parameters, batches = _model(workload, torch, lib)
    loss_of = torch.compile(loss_of) if compiled else loss_of
    kind = {"sgd": "SGD", "adam": "Adam", "lazy adam": "SparseAdam"}[workload.optimizer]
    return _backward_step(loss_of, batches, getattr(torch.optim, kind)(parameters(), workload.lr))


def _numpy_like(xp, **others):
    basic = SimpleNamespace(
        linear=lambda x, w, b: x @ w.T + b, embedding=lambda ids, table: table[ids], **others
    )
    return _library(xp, basic)


def _with_numpy_update(workload, params, gradients):
    update = by_hand.updater(workload, params)

    def step():
        results = [gradients(params, *batch) for batch in workload.batches]
        update([grads for _, grads in results])
        return results[-1][0]

    return step


def mygrad(workload):
    import mygrad
    from mygrad.nnet import relu, softmax_crossentropy

    mygrad.turn_memory_guarding_off()
    lib = _numpy_like(mygrad, relu=relu, cross_entropy=softmax_crossentropy)
    tensors = [mygrad.tensor(p) for p in workload.params]

    def gradients(params, *batch):
        loss = workload.loss(lib, tensors, *batch)
        loss.backward()
        return loss, [tensor.grad for tensor in tensors]

    return _with_numpy_update(workload, [tensor.data for tensor in tensors], gradients)


def autograd(workload):
    import autograd
    import autograd.numpy as anp

    def cross_entropy(logits, labels):
        shifted = logits - autograd.tracer.getval(logits).max(1, keepdims=True)
        picked = shifted[np.arange(len(labels)), labels]
        return anp.mean(anp.log(anp.sum(anp.exp(shifted), 1)) - picked)

    lib = _numpy_like(anp, relu=lambda x: anp.maximum(x, 0), cross_entropy=cross_entropy)
    gradients = autograd.value_and_grad(lambda params, *batch: workload.loss(lib, params, *batch))
    return _with_numpy_update(workload, [p.copy() for p in workload.params], gradients)


def numpy_by_hand(workload):
    return _with_numpy_update(workload, [p.copy() for p in workload.params], workload.gradients)


def jax_jit(workload):
    """The whole step is one compiled function, its update included, as JAX's users write it."""
    import jax
    import jax.numpy as jnp

    def cross_entropy(logits, labels):
        return -jnp.take_along_axis(jax.nn.log_softmax(logits), labels[:, None], 1).mean()

    lib = _numpy_like(jnp, relu=jax.nn.relu, cross_entropy=cross_entropy)
    gradients = jax.value_and_grad(partial(workload.loss, lib))

    @partial(jax.jit, donate_argnums=0)
    def whole(state, batches):
        params, means, squares, count = state
        results = [gradients(params, *batch) for batch in batches]
        grads = [sum(parts) for parts in zip(*[grads for _, grads in results])]
        if workload.optimizer != "sgd":
            count += 1
            means = [0.9 * m + 0.1 * g for m, g in zip(means, grads)]
            squares = [0.999 * v + 0.001 * g * g for v, g in zip(squares, grads)]
            spreads = [jnp.sqrt(v / (1 - 0.999**count)) + 1e-8 for v in squares]
            grads = [m / (1 - 0.9**count) / spread for m, spread in zip(means, spreads)]
        params = [p - workload.lr * g for p, g in zip(params, grads)]
        return (params, means, squares, count), results[-1][0]

    def zeros():
        return [jnp.zeros_like(p) for p in workload.params if workload.optimizer != "sgd"]

    state = list(map(jnp.array, workload.params)), zeros(), zeros(), jnp.zeros(())
    batches = jax.tree.map(jnp.array, workload.batches)

    def step():
        nonlocal state
        state, loss = whole(state, batches)
        return loss.block_until_ready()

    return step


OURS = {"backward": minigrad_backward, "tape": minigrad_tape}
COMPILED = {f"compiled {name}": partial(engine, compiled=True) for name, engine in OURS.items()}
PEERS = {"PyTorch": pytorch, "MyGrad": mygrad, "autograd": autograd}
MODULES = {"PyTorch": "torch", "MyGrad": "mygrad", "autograd": "autograd"}
FLOOR = {"NumPy": numpy_by_hand}


def installed_peers():
    return {name: engine for name, engine in PEERS.items() if find_spec(MODULES[name])}


def check_losses_agree(steps, count=3):
    """Take a few steps with each engine. The later losses depend on the gradients and updates."""
    losses = {name: [step().item() for _ in range(count)] for name, step in steps.items()}
    first = next(iter(losses.values()))
    for name, theirs in losses.items():
        np.testing.assert_allclose(theirs, first, rtol=1e-4, err_msg=name)
