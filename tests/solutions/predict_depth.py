"""A gradient through many layers."""


def predict():
    return {"small": 0.125, "large": 81, "sigmoid": 0.0625, "residual": 2.25}
