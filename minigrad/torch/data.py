"""`torch.utils.data`: data sets, and loaders that batch them in this one process."""

from collections.abc import Iterator, Mapping
from dataclasses import KW_ONLY, dataclass
from itertools import accumulate
from types import GenericAlias
from typing import Any

import numpy as np

from minigrad.errors import pytorch as mistakes
from minigrad.errors.values import bad_value
from minigrad.nn.arguments import check_sizes
from minigrad.torch.making import source_of, tensor
from minigrad.torch.names import FUNCTIONS, advised
from minigrad.torch.tensors import Tensor


class Dataset:
    """Subclass it with `__len__` and `__getitem__`."""

    __class_getitem__: Any = classmethod(GenericAlias)


class TensorDataset(Dataset):
    def __init__(self, *tensors: Any) -> None:
        if others := [x for x in tensors if not isinstance(x, Tensor)]:
            raise mistakes.not_a_tensor("TensorDataset", others[0])
        if len({len(x) for x in tensors}) != 1:
            raise mistakes.needs_axes("TensorDataset", "tensors of one length", *tensors)
        self.tensors = tensors

    def __len__(self) -> int:
        return len(self.tensors[0])

    def __getitem__(self, index: Any) -> tuple[Any, ...]:
        return tuple([x[index] for x in self.tensors])


@dataclass(eq=False)
class Subset(Dataset):
    dataset: Any
    indices: Any

    def __len__(self) -> int:
        return len(self.indices)

    def __getitem__(self, index: Any) -> Any:
        return self.dataset[self.indices[index]]


def random_split(dataset: Any, lengths: Any, generator: Any = None) -> list[Subset]:
    total = len(dataset)
    if np.isclose(sum(lengths), 1):  # they are shares, and the first few get what is left over
        floors = [int(total * share) for share in lengths]
        lengths = [n + (i < total - sum(floors)) for i, n in enumerate(floors)]
    if sum(lengths) != total:
        raise bad_value("lengths", lengths, f"numbers that add up to {total}, or shares of 1")
    order = source_of(generator).permutation(total).tolist()
    return [Subset(dataset, order[end - n : end]) for n, end in zip(lengths, accumulate(lengths))]


def default_collate(batch: Any) -> Any:
    first = batch[0]
    if isinstance(first, Mapping):
        return {key: default_collate([item[key] for item in batch]) for key in first}
    if isinstance(first, tuple | list):
        columns = [default_collate(column) for column in zip(*batch, strict=True)]
        return type(first)(*columns) if hasattr(first, "_fields") else columns
    if isinstance(first, Tensor):
        return FUNCTIONS["stack"](batch)
    return batch if isinstance(first, str) else tensor(np.array(batch))


@advised
@dataclass(eq=False)
class DataLoader:
    dataset: Any
    batch_size: int = 1
    shuffle: bool | None = None
    _: KW_ONLY
    collate_fn: Any = None
    drop_last: bool = False
    generator: Any = None
    num_workers: int = 0  # these two change nothing but PyTorch's speed
    pin_memory: bool = False

    def __post_init__(self) -> None:
        check_sizes(batch_size=self.batch_size)

    def __len__(self) -> int:
        total = len(self.dataset)
        return total // self.batch_size if self.drop_last else -(-total // self.batch_size)

    def __iter__(self) -> Iterator[Any]:
        total = len(self.dataset)
        order = source_of(self.generator).permutation(total) if self.shuffle else np.arange(total)
        for start in range(0, len(self) * self.batch_size, self.batch_size):
            rows = order[start : start + self.batch_size]
            if type(self.dataset) is TensorDataset and self.collate_fn is None:
                yield list(self.dataset[rows])
            else:
                yield (self.collate_fn or default_collate)([self.dataset[i] for i in rows.tolist()])


PUBLIC = DataLoader, Dataset, Subset, TensorDataset, default_collate, random_split
