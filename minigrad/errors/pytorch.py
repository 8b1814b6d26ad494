"""What `minigrad.torch` says where it has no answer, or where PyTorch raises an error too."""

from typing import Any

from minigrad.errors import MinigradError, MinigradWarning, UnsupportedError

ADVICE = {
    "": "If it is PyTorch's, it is beyond a first course, which docs/frameworks.md lists. "
    "Write it in terms of those names, or run the script with python, on PyTorch itself.",
    "cuda mps pin_memory amp autocast GradScaler DataParallel set_float32_matmul_precision": (
        'minigrad runs on the CPU alone. Leave it out, or write .to("cpu").'
    ),
    "jit onnx export": "minigrad runs each line as it comes. Leave it out.",
    "bfloat16 complex64 complex128 cfloat": "Write torch.float32 or torch.float64.",
    "func functional vmap": "Write mg.jacobian(f)(x), mg.hessian(f)(x) or mg.grad(f)(x).",
    "set_detect_anomaly detect_anomaly": "Leave it out: minigrad always names the op behind a NaN.",
    "distributions": "To draw from a distribution, write torch.multinomial or torch.randn.",
    "median kthvalue quantile mode": "Write t.sort(dim).values, and take the element you want.",
    "is_contiguous stride storage data_ptr as_strided": "Leave it out, and write t.reshape(...).",
    "resize_": "Write t = t.reshape(...).",
    "narrow select masked_select index_put_ put take": "Write an index: t[:, a:b] or t[mask].",
    "new new_full new_empty": "Write t.new_zeros(shape), and add the number that it should hold.",
    "register_backward_hook register_full_backward_hook": (
        "In a forward hook, write output.register_hook(f)."
    ),
    "Transformer TransformerEncoder TransformerEncoderLayer TransformerDecoder "
    "TransformerDecoderLayer": "Build the block from nn.MultiheadAttention, LayerNorm and Linear.",
    "AdaptiveAvgPool2d adaptive_avg_pool2d": "For size 1, write x.mean((2, 3), keepdim=True).",
    "Dropout2d dropout2d": "Write x * F.dropout(torch.ones(*x.shape[:2], 1, 1), p, self.training).",
    "KLDivLoss kl_div": "Write (q * (q.log() - log_p)).sum() / len(q).",
    "cosine_similarity": "Write (F.normalize(a) * F.normalize(b)).sum(1).",
    "ParameterList ParameterDict": "Write self.register_parameter(name, p) for each.",
    "trainable": "That is Keras's name. Write parameters(), or requires_grad_(False).",
    "histc": "Write torch.histogram(t).hist.",
    "RandomSampler SubsetRandomSampler dataloader dataset": (
        "Import DataLoader from torch.utils.data, and give it a Subset or shuffle=True."
    ),
    "ELU elu": "Write torch.where(x > 0, x, x.clamp(max=0).exp() - 1).",
    "LazyLinear LazyConv2d": "Give the input's size, as in nn.Linear(in_features, out_features).",
    "Adadelta Adamax NAdam RAdam LBFGS ASGD Rprop SparseAdam": (
        "Write SGD, Adam, AdamW, RMSprop or Adagrad."
    ),
    "LinearLR OneCycleLR CyclicLR SequentialLR CosineAnnealingWarmRestarts PolynomialLR": (
        "Write LambdaLR(optimizer, f), where f(step) multiplies the starting rate."
    ),
}
TOO_LARGE = "it holds over 4 GB"


class TorchError(MinigradError, RuntimeError):
    """Something that PyTorch refuses too, with the same built-in kind of error."""


def not_a_tensor(name: str, thing: object) -> UnsupportedError:
    return UnsupportedError(
        f"{name} takes tensors, but was given {type(thing).__name__}.\nWrite torch.tensor(x) first."
    )


def mixed_dtypes(name: str, first: Any, second: Any) -> TorchError:
    return TorchError(
        f"{name} needs one dtype, but got {first} and {second}.\n"
        "NumPy's numbers are float64 and PyTorch's are float32. Write x.float() for the data."
    )


def reshaped_in_place(name: str) -> UnsupportedError:
    return UnsupportedError(
        f"{name}_ cannot change a parameter, or a tensor that shares memory.\n"
        f"Write t = t.{name}(...), without the underscore."
    )


def needs_floats(what: str, dtype: Any) -> TorchError:
    return TorchError(f"{what} needs floats, but this tensor is {dtype}.\nWrite t.float() first.")


def needs_axes(name: str, wanted: str, *tensors: Any) -> TorchError:
    shapes = " and ".join(str(tuple(x.shape)) for x in tensors)
    return TorchError(f"{name} needs {wanted}, but got shape {shapes}.")


def numpy_of_recorded() -> TorchError:
    return TorchError(
        "numpy() was called on a tensor that requires a gradient, which an array cannot carry.\n"
        "Write t.detach().numpy()."
    )


def number_of_recorded() -> UserWarning:
    return UserWarning(
        "A tensor that is being recorded became a plain number, which no gradient flows through.\n"
        "To keep the gradient, write torch.exp(t) or torch.stack(ts). To drop it, write t.item()."
    )


def freezes_nothing() -> MinigradWarning:
    return MinigradWarning(
        "In PyTorch, setting requires_grad on a module changes none of its parameters.\n"
        "To freeze them, write module.requires_grad_(False)."
    )


def own_optimizer(name: str) -> UnsupportedError:
    return UnsupportedError(
        f"{name} must have an update method, since minigrad's optimizers share one step().\n"
        "Subclass mg.optim.Optimizer, and write update(self, w, g, state) to return the weights."
    )


def function_result(name: str) -> UnsupportedError:
    return UnsupportedError(
        f"{name}.forward must return one tensor of floats in minigrad.\n"
        "For several results, return torch.stack of them, or write one Function for each."
    )


def gradient_count(name: str, given: int, wanted: int) -> TorchError:
    return TorchError(
        f"{name}.backward returned {given} gradients, but forward has {wanted} arguments.\n"
        "Return one for each, with None for those that need none."
    )


def cannot_save(thing: object) -> UnsupportedError:
    return UnsupportedError(
        "torch.save writes tensors, numbers, text, and lists and dicts of those, but not "
        f"{type(thing).__name__}: loading it would run code.\n"
        "Write torch.save(model.state_dict(), path), or for an array, torch.tensor(array)."
    )


def cannot_load(why: object) -> TorchError:
    return TorchError(
        f"This file cannot be loaded: {why}.\ntorch.load runs no code, so it reads only what "
        "torch.save(model.state_dict(), path) and its like wrote."
    )
