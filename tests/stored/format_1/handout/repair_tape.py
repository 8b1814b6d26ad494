"""A loss that the tape never saw."""

import minigrad as mg


def train(w, b, optimizer, batches):
    for x, y in batches:
        with mg.GradientTape() as tape:
            prediction = w * x + b
            squares = (prediction - y) ** 2
            loss = mg.reduce_mean(squares)
        gradients = tape.gradient(loss, [w, b])
        optimizer.apply_gradients(zip(gradients, [w, b]))
