"""The small graphs that the picture tests share."""

import warnings
import xml.etree.ElementTree as ElementTree

import numpy as np

import minigrad as mg

HOSTILE = '</script><img src=x onerror="alert(1)">&\\N$a$]]>'


def xor_net():
    """A 2-3-1 net, as a dict of its variables."""
    x, y = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([[0.0], [1], [1], [0]])
    W1, b1 = mg.randn(2, 3, requires_grad=True), mg.randn(3, requires_grad=True)
    W2, b2 = mg.randn(3, 1, requires_grad=True), mg.randn(1, requires_grad=True)
    h = np.tanh(x @ W1 + b1)
    loss = ((h @ W2 + b2 - y) ** 2).mean()
    return dict(locals())


def fan_out():
    """The replay of loss = a * b + a at a = 2 and b = -3."""
    a, b = mg.tensor(2.0, requires_grad=True), mg.tensor(-3.0, requires_grad=True)
    c = a * b
    loss = c + a
    return mg.replay(loss)


def forgetful_and_taped():
    """The histories of three steps down w² from 3: with no zero_grad, and with a tape."""
    w, v = mg.tensor(3.0, requires_grad=True), mg.Variable(3.0)
    for_w, for_v = mg.optim.SGD([w], lr=0.1), mg.optim.SGD(0.1, momentum=0.5)
    with mg.history("Forgetful") as forgetful, warnings.catch_warnings(action="ignore"):
        for _ in range(3):
            (w * w).backward()
            for_w.step()
    with mg.history("Taped") as taped:
        for _ in range(3):
            with mg.GradientTape() as tape:
                loss = v * v
            gradient = tape.gradient(loss, v)
            for_v.apply_gradients([(gradient, v)])
    return forgetful, taped


def svg_of(picture):
    return ElementTree.fromstring(picture._repr_svg_())


def texts(picture):
    """Each line of text in a picture."""
    lines = svg_of(picture).iterfind(".//{*}text")
    return [line.text.replace("\N{NO-BREAK SPACE}", " ").strip() for line in lines]
