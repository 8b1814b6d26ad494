"""Recording belongs to a thread or task, and survives any exception."""

import asyncio
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from contextvars import copy_context

import numpy as np
import pytest

import minigrad as mg
from tests.engine.helpers import by_backward, by_tape, close, leaf


def is_recording():
    return (leaf(1.0) * 2).requires_grad


def test_blocks_nest_and_are_restored_after_an_exception():
    block = mg.no_grad()
    with pytest.raises(ZeroDivisionError), block, block, mg.GradientTape():
        assert not is_recording()
        with mg.enable_grad():
            assert is_recording()
        raise ZeroDivisionError
    assert is_recording()
    assert (mg.Variable(1.0) * 2).is_leaf


def test_blocks_can_be_entered_by_hand():
    block = mg.no_grad()
    block.__enter__()
    assert not is_recording()
    block.__exit__(None, None, None)
    with ExitStack() as stack:
        stack.enter_context(block)
        assert not is_recording()
    assert is_recording()


@pytest.mark.parametrize("decorator", [mg.no_grad, mg.no_grad()])
def test_no_grad_decorates_functions_generators_and_coroutines(decorator):
    def generator():
        yield (yield is_recording()), is_recording()

    async def coroutine():
        return is_recording()

    assert not decorator(is_recording)()
    assert not asyncio.run(decorator(coroutine)())
    steps = decorator(generator)()
    assert [next(steps), is_recording(), steps.send(5), list(steps)] == [0, 1, (5, False), []]


@pytest.fixture
def busy_threads():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    with ThreadPoolExecutor(4) as pool:
        yield pool
    sys.setswitchinterval(interval)


def test_threads_train_independently(busy_threads):
    def train(gradient):
        x = 3.0
        for _ in range(100):
            step = gradient(lambda x: x * x, x)
            with mg.no_grad():
                x = (x - 0.01 * step).item()
        return x

    close(list(busy_threads.map(train, [by_backward, by_tape] * 2)), [3 * 0.98**100] * 4)


def test_threads_that_share_a_parameter_lose_no_contribution(busy_threads):
    w = leaf(np.zeros(1000))
    list(busy_threads.map(lambda _: [w.sum().backward() for _ in range(90)], range(4)))
    close(w.grad, np.full(1000, 360))


def test_tasks_record_independently():
    async def taped(x):
        with mg.GradientTape() as tape:
            await asyncio.sleep(0)
            y = x * x
            await asyncio.sleep(0)
        return tape.gradient(y, x).item()

    async def unrecorded():
        with mg.no_grad():
            await asyncio.sleep(0)
            return is_recording()

    async def main():
        return await asyncio.gather(taped(mg.Variable(1.0)), unrecorded(), taped(leaf(3.0)))

    assert asyncio.run(main()) == [2, False, 6]


def test_a_task_started_in_a_tapes_block_stops_recording_with_it():
    v = mg.Variable(1.0)

    async def later():
        return (v * 2).is_leaf, float(v)

    async def main():
        with mg.GradientTape():
            task = asyncio.create_task(later())
        return await task

    assert asyncio.run(main()) == (True, 1.0)


def test_a_failed_backward_pass_leaves_no_partial_grad_and_can_be_repeated():
    a, b = leaf(1.0), leaf(2.0)
    h = a * 3
    handle = h.register_hook(lambda g: int("no"))
    loss = h * b
    with pytest.raises(ValueError, match="no"):
        loss.backward()
    assert a.grad is b.grad is None
    handle.remove()
    loss.backward()
    assert (a.grad.item(), b.grad.item()) == (6, 3)


def test_threads_that_share_a_variable_lose_no_assignment(busy_threads):
    v = mg.Variable(0.0)
    list(busy_threads.map(lambda _: [v.assign_add(1.0) for _ in range(300)], range(4)))
    assert v == 1200


def filled(x):
    out = mg.zeros(2)
    out[:] = x
    return out


@pytest.mark.parametrize("work", [np.square, float, lambda x: x * leaf(2.0), mg.grad(np.sin)])
@pytest.mark.parametrize("before", [lambda x: x, lambda x: x * leaf(1.0), lambda x: [filled(x)[0]]])
def test_grad_refuses_a_function_that_is_partly_in_another_thread(before, work, busy_threads):
    def f(x):
        return x.sum() + sum(busy_threads.map(work, before(x)))

    with pytest.raises(mg.MinigradError, match=r"another thread|plain numbers"):
        mg.grad(f)(np.array([1.0, 2.0]))


def test_threads_record_if_the_recording_is_taken_along(busy_threads):
    def f(x):
        parts = [busy_threads.submit(copy_context().run, np.square, part) for part in x]
        constant = busy_threads.submit(np.square, x.detach()).result()
        return sum([part.result() for part in parts]) + constant.sum()

    x = np.array([1.0, 2.0])
    close(mg.grad(f)(x), [2, 4])
    close(by_tape(f, x), [2, 4])
    close(list(busy_threads.map(mg.grad(mg.grad(lambda x: x**3)), range(40))), 6.0 * np.arange(40))
