"""Lines of PyTorch, each to be run on both libraries. Its last expression is what is compared.

`x`, `y` (3×4), `v` (4) and `cube` (2×3×4) are floats that require gradients, `p` is like `x` but
between 0 and 1, `i` is integers, `mask` is booleans, `ids` indexes rows, and `images` is 2×3×6×5.
"""

# ruff: noqa: E501, SIM905
# fmt: off

_OF_EACH = """abs neg sign square relu sigmoid erf rsqrt exp expm1 log log2 log10 log1p sqrt sin cos
    tan asin acos atan sinh cosh tanh reciprocal floor ceil trunc round"""
_WRITING = {
    **dict.fromkeys(_OF_EACH.split(), ""),
    **dict.fromkeys(["mul", "div", "pow", "remainder"], "p + 1"),
    "add": "y, alpha=2",
    "sub": "v, alpha=0.5",
    "clamp": "0.3, 0.6",
    "clip": "max=0.5",
    "addcmul": "x, y, value=2",
    "addcdiv": "x, p + 1, value=-1",
    "lerp": "y, 0.25",
    "masked_fill": "mask, -3",
    "scatter": "1, i[:2, :1] % 4, y[:2, :1]",
    "scatter_add": "0, i % 3, y",
    "index_add": "0, ids, y",
    "tril": "",
    "triu": "1",
}

TENSORS = [
    *[f"torch.{name}(p, {args}), p.{name}({args})" for name, args in _WRITING.items()],
    *[f"z = p * 1; z.{name}_({args}) is z, z" for name, args in _WRITING.items()],
    *[f"(i + 1).{name}()" for name in _OF_EACH.split() if name not in ("asin", "acos")],
    *[f"torch.{f}(x, y), x.{f}(0), i.{f}(2.5)" for f in ["lt", "le", "gt", "ge", "eq", "ne"]],
    *[f"torch.{f}(x / mask)" for f in ["isnan", "isinf", "isfinite"]],
    "mask.logical_not(), torch.logical_and(mask, i), mask.logical_or(x > 0)",
    "torch.maximum(x, y), x.minimum(i), torch.atan2(x, y), torch.max(x, y), x.min(y)",
    "torch.equal(x, x + 0), x.equal(y), x.equal(v), x.isclose(y, atol=1), torch.allclose(x, y)",
    "torch.div(i - 5, 2, rounding_mode='floor'), (i - 5).div(2, rounding_mode='trunc')",
    "torch.pow(2, x), x.round(decimals=1), i.clamp(0.5), x.clamp(min=y)",
    # Operators and promotion.
    "x + i, i * 0.5, i / i.max(), i // 2, i % 3, -i % 3, 2**i, i**2, 1 / (i + 1), 1 - p, mask * 2.5",
    "mask + mask, mask & ~mask, mask | (x > 0), mask ^ mask, mask * x, mask + 1, i.int() + i",
    "x * np.float64(2), np.sqrt(2) * x, np.int64(3) / (i + 1), np.float64(0.5) < x, x + x.double()",
    "x + x.double().sum(), i.int() + i.sum(), i + x.sum(), i.to(torch.uint8) / 255, x.half() + i",
    "x == None, x.detach() + np.ones(4), (x.max(1)[1] == x.argmax(1)).float().mean()",
    "x @ v, x.matmul(y.T), torch.mm(x, y.t()), x.mv(v), v.dot(v), cube.bmm(cube.mT), v.outer(v)",
    "torch.einsum('ij,kj->ik', x, y), torch.einsum('ij->', [x]), i @ i.T",
    "m = x @ x.T + torch.eye(3); torch.linalg.inv(m), torch.linalg.det(m), torch.linalg.solve(m, y)",
    "torch.linalg.norm(x), torch.linalg.norm(x, 1, dim=1, keepdim=True), torch.linalg.norm(x, 2)",
    # Along axes.
    *[
        f"torch.{f}(cube, 1), cube.{f}(dim=-1, keepdim=True), x.{f}(axis=0, keepdims=True)"
        for f in """sum mean prod logsumexp amax amin max min argmax argmin any all""".split()
    ],
    *[f"x.{f}()" for f in "sum mean prod max min argmax argmin any all var std norm".split()],
    *[f"x.{f}(0), torch.{f}(cube, dim=-1)" for f in "cumsum cumprod softmax log_softmax".split()],
    "mask.sum(), i.int().sum(0), i.to(torch.uint8).cumsum(1), cube.sum((0, 2), True), i.max(1)",
    "x.var(0, keepdim=True), x.std(1, False), x.var(unbiased=False), x.std(1, correction=2)",
    "x.norm(1), x.norm(dim=1, keepdim=True), torch.norm(x, float('inf'), 0), x.norm('fro')",
    "t = x.round(); t.max(), t.max(1).values, t.min(0).indices, t.amax(1), x.sum().max(0)",
    "x.sort(), torch.sort(i % 2, 0, True), x.argsort(descending=True), x.topk(2), x.topk(1, 0, False)",
    "i.unique(), torch.unique(i % 3, return_counts=True), torch.bincount(ids, minlength=5)",
    "torch.histogram(x.detach(), density=True), p.detach().histogram(3, range=(0, 1)).hist",
    # Shapes.
    "x.size(), x.size(-1), x.shape, x.shape.numel(), x.dim(), x.ndim, x.numel(), x.nelement(), len(x)",
    "x.view(-1, 2), x.reshape((2, 6)), torch.reshape(x, (-1,)), x.view_as(x.T), x.reshape_as(x.T)",
    "cube.flatten(1), torch.flatten(cube), x.ravel(), x.T.contiguous().view(-1), x.clone()",
    "x[None].squeeze(), x.squeeze(0), x[:1].squeeze(0), x.unsqueeze(-1), torch.unsqueeze(x, 1)",
    "cube.transpose(0, 1), x.transpose(0, 1), cube.permute(2, 0, 1), cube.swapaxes(0, 2), v.t()",
    "cube.movedim(0, -1), x.flip(0), torch.flip(x, [0, 1]), x.roll(1), torch.roll(x, -1, 1)",
    "v.expand(2, -1), v.expand_as(x), v.broadcast_to((2, 4)), v.repeat(2), v.repeat(2, 2), x.tile(2)",
    "v.repeat_interleave(2), x.repeat_interleave(ids, dim=0)",
    "x.split(3, 1), torch.split(x, [1, 2]), x.chunk(2), x.chunk(3, dim=1), x.unbind(1), list(x)",
    "torch.cat([x, y], 1), torch.concat((x, i)), torch.cat([torch.tensor([]), x]), torch.stack([x, y], -1)",
    "torch.hstack([x, y]), torch.vstack([x, v]), torch.meshgrid(v, v[:2], indexing='xy')",
    "v.diag(), torch.diag(x, 1), cube.diagonal(0, 1, 2), x.trace()",
    # Picking.
    "x.gather(1, i[:2] % 4), torch.gather(x, 0, i[:1, :2] % 3), x.index_select(1, ids)",
    "torch.zeros(3, 4).scatter_(1, ids[:, None], 1), x.scatter(0, i[:1] % 3, value=2.5)",
    "torch.where(mask, x, 0), torch.where(mask, 1.0, 0), x.where(mask, y), torch.where(mask)",
    "mask.nonzero(), torch.nonzero(i, as_tuple=True), x.masked_fill(mask[0], float('-inf')).exp()",
    "x[ids], x[mask], x[range(3), ids], x[:, [0, 0]], x[ids[0]], x[ids[0] :], x[[]], x[..., None, 1]",
    "cube[0, :, ids], cube[[0, 1], :, 2], cube[1, ..., mask[0]], cube[0, None, mask], x[ids[:, None], ids]",
    "z = cube * 1; z[0, :, ids[:2]] = x[:, :2]; z[1][mask] = 0; z",
    # Making and converting.
    "torch.tensor(1.5), torch.tensor([1, 2]), torch.tensor([[True]]), torch.tensor([1, 2.5]), torch.tensor([])",
    "torch.tensor(np.ones(2)), torch.tensor([np.float64(1), 2.0]), torch.tensor([v[0], v[1]]), torch.tensor(range(3))",
    "torch.tensor([np.float32(1)]), torch.tensor([0.1], dtype=torch.float64, device='cpu', requires_grad=True)",
    "torch.Tensor(2, 3).shape, torch.Tensor([1, 2]), torch.Tensor(x.size()).shape, torch.Tensor()",
    "torch.FloatTensor(np.ones(2)), torch.DoubleTensor([1]), torch.LongTensor([1]), torch.IntTensor([1])",
    "torch.BoolTensor([0, 1]), torch.HalfTensor([1]), x.type(torch.LongTensor), i.type(torch.float)",
    "torch.zeros(2, 3), torch.ones((2,), dtype=torch.long), torch.full((2,), 7), torch.empty(size=(2,)).shape",
    "torch.zeros_like(i), torch.ones_like(x), torch.full_like(i, 2.5), torch.empty_like(x).shape",
    "x.new_zeros(2), i.new_ones((1, 2)), x.double().new_tensor([0.1]), torch.eye(2, 3)",
    "torch.arange(3), torch.arange(4.0), torch.arange(1, 2, 0.25), torch.arange(ids[0]), torch.linspace(0, 1, 5)",
    "torch.as_tensor([1.0]), torch.as_tensor(x) is x, torch.from_numpy(np.arange(3)), torch.is_tensor(x)",
    "x.float(), x.double(), x.half(), x.long(), x.int(), x.bool(), x.type_as(i), x.to(i), x.cpu() is x",
    "[i.to(d) for d in (torch.float16, torch.float32, torch.float64, torch.double, torch.half, torch.bool)]",
    "[x.abs().to('cpu', d) for d in (torch.int8, torch.int16, torch.int32, torch.int64, torch.int)]",
    "x.dtype == torch.float32, isinstance(x.dtype, torch.dtype), x.is_floating_point(), x.itemsize, x.nbytes",
    "x[0, 0].item(), i.tolist(), int(ids[0]), float(x.detach()[0, 0]), f'{x.sum():.3f} {v[0]}', x.is_sparse",
    "torch.pi, torch.e, torch.inf, torch.nan, torch.Size([2]) + (3,), x.to_dense() is x",
    "torch.set_default_dtype(torch.float64); z = torch.ones(1), i / 2, nn.Linear(1, 1).bias * 0, "
    "torch.get_default_dtype() == torch.double; torch.set_default_dtype(torch.float32); z",
    "d = torch.device('cuda' if torch.cuda.is_available() else 'cpu'); str(d), repr(x.to(d).device), x.is_cuda",
    "torch.set_default_device(None); torch.set_num_threads(1); z = torch.ones(4); torch.neg(v.detach(), out=z) is z, z",
    "torch.device('cuda:0').type, torch.get_default_device().type",
    "torch.cuda.manual_seed(1), torch.cuda.manual_seed_all(1), torch.cuda.device_count()",
    "torch.backends.cudnn.benchmark = False; torch.backends.mps.is_available(), "
    "torch.accelerator.is_available(), torch.accelerator.device_count()",
    # Printing.
    "[repr(t) for t in (x, i, mask, x.double(), x * 1e5, x * 0 + 2, x.sum(), x / 0, v.detach()[:0], i.int())]",
    "[repr(t) for t in (x.shape, torch.zeros(0, 2), torch.arange(2000.0) / 8, torch.arange(50), cube.exp())]",
    "repr(nn.Parameter(v.detach().clone())), repr(torch.arange(1200).view(40, 30)), repr(torch.arange(40.0).sin())",
    "torch.set_printoptions(precision=2); z = repr(p); torch.set_printoptions(precision=4); z",
    # What changes in place, and what shares memory.
    "s = torch.tensor(1.0) * 1; other = s; s += 1; other",
    "z = torch.zeros(3); one = z[1]; one += 5; z[2].fill_(2); z[0] += 1; z[1] *= 2; z, one",
    "z = torch.zeros(2, 2); z.view(-1)[0] = 1; z.t()[0, 1] = 2; z.reshape(4)[3:].add_(3); z.flip(0).zero_(); z",
    "z = x * 1; z[0] = 0; z *= y; z.copy_(z + i); z",
    "z = torch.ones(2); kept = z.detach(); z += 1; kept.data *= 3; z, kept",
    "z = torch.ones(2); kept = z.data; z.data = torch.zeros(2).double(); z, kept",
    "z = torch.ones(2); array = z.numpy(); z.add_(1); array[0] = 7; z, array",
    "array = np.ones(4); z = torch.from_numpy(array); part = z[:2]; array += 1; z *= 2; z, part, array",
    "z = torch.ones(2, 2); z[1].numpy()[0] = 5; array = z.detach().T.numpy(); z[0] += 1; z, array",
    "z = torch.ones(2); z[0].data.fill_(3); one = z[1].detach(); z += 1; z, one, 'abc'[ids[:1]]",
    "np.concatenate([x.detach(), y.detach()]).max(1).tolist(), np.exp(x.detach()).max(1)",
    "z = torch.ones(2); (+z).add_(1); z, isinstance(z, torch.FloatTensor), isinstance(i, torch.IntTensor)",
    "z = torch.ones(2); w = nn.Parameter(z); part = z[:1]; z += 1; w.data *= 3; z, part, w",
    "z, m = torch.ones(2), nn.Module(); m.register_buffer('b', z); z[0] = 5; m.b.mul_(2); z, m.b",
    "a, b = torch.ones(4), torch.zeros(4); v.data = a; v.data += 1; v.data = b; a += 1; b += 7; a, b, v",
    "kept = v.data; v.data = torch.zeros(4); kept += 1; v.data = kept; kept *= 2; v, kept",
    "g = torch.ones(4); v.grad = g; v.grad = g; g += 1; v.grad = None; v.grad = g; v.sum().backward(); g, v.grad",
    "g = torch.ones(4); v.grad = g; g += 1; (v * v).sum().backward(); g, v.grad",
    "v.sum().backward(); g = v.grad; part, twin = g[:2], g.detach(); (v * v).sum().backward(); g, part, twin, g is v.grad",
    "v.sum().backward(); g = v.grad; v.grad = None; (v * v).sum().backward(); h = v.grad; v.grad = h * 2; v.sum().backward(); g, h, v.grad",
    "v.sum().backward(); g = v.grad; torch.optim.SGD([v]).zero_grad(False); a = g.clone(); (v * v).sum().backward(); a, g",
    "with torch.no_grad():\n z = x[0], x.T[1:], x[ids], x.detach()[0]\n[(t.requires_grad, t.grad_fn) for t in z], repr(z[0])",
    "z = x * 1; z.unsqueeze_(0).transpose_(0, 2).squeeze_().t_() is z, z, (y * 1).detach_(), ids.unsqueeze_(-1)",
    # Random numbers: what does not depend on the stream.
    "[(t.shape, t * 0) for t in (torch.rand(2, 3), torch.randn((2,)), torch.rand_like(x), torch.randn_like(v))]",
    "torch.randint(3, 4, (2,)), torch.randint(1, (2, 1)), torch.randperm(5).sort().values",
    "torch.normal(2, 0, (2,)), torch.normal(p.detach(), 0), torch.bernoulli(mask.float())",
    "torch.multinomial(torch.eye(3), 2, True), torch.multinomial(mask[0] * 1.0, 2).sort().values",
    "[torch.multinomial(torch.tensor([1.0, 9.0]), 9999, True).float().mean().mul(10).round()]",
    "z = torch.empty(9999); [z.uniform_(2, 4).mean().round(), z.normal_(1, 3).std().round()]",
    "a, b = (torch.rand(3, generator=torch.Generator().manual_seed(7)) for _ in 'ab'); a.equal(b)",
    "torch.manual_seed(3); a = torch.randn(3); torch.manual_seed(3); a.equal(torch.randn(3))",
    # Autograd.
    "z = x * y; z.retain_grad(); z.sum().backward(); z.grad, x.grad.max(1), z.is_leaf, x.is_leaf",
    "x.register_hook(lambda g: g * g.max(1, True).values); (x * y).backward(p); x.grad",
    "z = (x * 2).sum(); x.grad_fn, z.grad_fn.name(), [f and f.name()[-14:] for f, _ in (x * i).grad_fn.next_functions]",
    "x[ids].sum().backward(); x.grad, x.grad.is_sparse, x.grad.zero_()",
    "torch.autograd.backward([x.sum(), (x * y).sum()]); x.grad, torch.autograd.Variable(p).requires_grad",
    "torch.autograd.grad((x * x).sum(), [x, y], allow_unused=True), x.detach().requires_grad_().requires_grad",
    "torch.no_grad()(lambda: x * 2)(), torch.inference_mode()(lambda: x * 2)(), torch.is_grad_enabled()",
    "with torch.no_grad(), torch.enable_grad():\n z = x * 2\nwith torch.set_grad_enabled(False):\n w = x * 2\nz, w, x * 2",
    "torch.set_grad_enabled(False); z = x * 2; torch.set_grad_enabled(True); z",
    "torch.compile(torch.sin, disable=True)(x), torch.compile(disable=True)(torch.cos)(x)",
    """
class Scaled(torch.autograd.Function):
    @staticmethod
    def forward(ctx, a, k, b):
        out = (a * b * k).exp()
        ctx.save_for_backward(a, b, out)
        ctx.k = k
        return out

    @staticmethod
    def backward(ctx, g):
        a, b, out = ctx.saved_tensors
        return g * out * b * ctx.k, None, (g * out * a * ctx.k).sum(0) if ctx.needs_input_grad[2] else None
z = Scaled.apply(x, 0.5, v)
z, z.grad_fn.name(), Scaled.apply(x, 2, v.detach()), torch.autograd.gradcheck(Scaled.apply, (x.double(), 0.5, v.double()))
""",
    """
class Straight(torch.autograd.Function):
    forward = staticmethod(lambda a: a.round())
    setup_context = staticmethod(lambda ctx, inputs, output: ctx.save_for_backward(*inputs))
    backward = staticmethod(lambda ctx, g: g.clone().masked_fill_(ctx.saved_tensors[0] > 1, 0))
Straight.apply(x)
""",
]

FUNCTIONS = [
    *[f"F.{f}(x)" for f in "relu leaky_relu silu gelu softplus logsigmoid tanh sigmoid".split()],
    "z = x * 1; F.relu(z, inplace=True); w = y * 1; F.leaky_relu(w, 0.3, True); z, w, F.gelu(x, approximate='tanh')",
    "F.softmax(x, 0), F.softmax(cube), F.log_softmax(x), F.log_softmax(cube, dim=-1), F.normalize(x)",
    "F.dropout(x, training=False), F.dropout(torch.ones(999), 0.75).unique(), F.one_hot(ids), F.one_hot(ids, 5)",
    "F.linear(cube, x, x[:, 0]), F.linear(v, x), F.embedding(ids, x), F.embedding(i % 3, x, 1)",
    "F.pad(x, (1, 2)), F.pad(cube, (0, -1, 2, 0), value=3.0), F.layer_norm(cube, (4,), v, v)",
    "F.conv2d(images, images[:, :, :2, :3], v[:2], 2, 1), F.conv1d(cube, cube[..., :3], padding='same')",
    "F.max_pool2d(images, 2), F.avg_pool2d(images, 3, 2), F.batch_norm(x, None, None, v, v, True)",
    "F.scaled_dot_product_attention(cube, cube * 2, cube, is_causal=True)",
    "F.cross_entropy(x, ids), F.cross_entropy(cube, i[:2] % 3, reduction='none'), F.cross_entropy(x, p)",
    "F.cross_entropy(x, p.double()), nn.CrossEntropyLoss()(x, p.double()), F.cross_entropy(x.double(), p)",
    "F.binary_cross_entropy_with_logits(x.double(), mask.float()), nn.BCEWithLogitsLoss()(x, mask.double())",
    "F.nll_loss(x, ids, ignore_index=0), F.binary_cross_entropy(p, mask.float())",
    *[
        f"F.{f}(x * 2, p.detach()), F.{f}(x, p.detach(), reduction='none')"
        for f in "mse_loss l1_loss huber_loss smooth_l1_loss binary_cross_entropy_with_logits".split()
    ],
    "F.mse_loss(x, y.double()), F.huber_loss(x, y, delta=0.3), F.smooth_l1_loss(x, y, beta=0.3)",
    "nn.init.calculate_gain('tanh'), [f(x * 1) for f in (nn.init.zeros_, nn.init.ones_)][0].sum().item()",
    "nn.init.constant_(x, 2), nn.init.uniform_(y, 1, 1).detach(), nn.init.normal_(v.data, 3, 0), v",
    *[
        f"nn.init.{f}(torch.empty(200, 300)).std().mul(50).round()"
        for f in "xavier_normal_ xavier_uniform_ kaiming_normal_ kaiming_uniform_".split()
    ],
    "(x * y).sum().backward(); nn.utils.clip_grad_norm_([x, y], 1), nn.utils.clip_grad_value_(x, 0.1), x.grad",
]

_WITH_INPUTS = {
    "x": """ReLU() ReLU(True) LeakyReLU(0.2) GELU() SiLU() Sigmoid() Softplus() Tanh() Identity()
        Softmax(0) LogSoftmax(dim=1) Dropout().eval() Linear(4,2,device='cpu') BatchNorm1d(4)
        LayerNorm(4) RNNCell(4,2) GRUCell(4,2) LSTMCell(4,2)""",
    "cube": """Flatten() Softmax() Conv1d(3,2,2,2,1) RNN(4,2,2,'relu') GRU(4,2,bidirectional=True)
        LSTM(4,3,2,batch_first=True)""",
    "images": "Conv2d(3,2,3,padding=1) MaxPool2d(2) AvgPool2d(2) BatchNorm2d(3)",
    "ids": "Embedding(3,2) Embedding(3,2,padding_idx=0)",
    "cube, cube, cube": "MultiheadAttention(4,2)",
    "x, ids": "CrossEntropyLoss(p[0].detach(),label_smoothing=0.1) NLLLoss()",
    "p, mask.float()": "BCELoss() BCEWithLogitsLoss() MSELoss() L1Loss() HuberLoss() SmoothL1Loss()",
}
LAYERS = [
    f"m = filled(nn.{layer}); m(*[t.clone() for t in ({inputs},)]), m.state_dict()"
    for inputs, layers in _WITH_INPUTS.items()
    for layer in layers.split()
]

_NET = """
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(4, 3), nn.BatchNorm1d(3))
        self.shift = nn.Buffer(torch.ones(3))
        self.register_buffer("unsaved", torch.ones(3), persistent=False)
        self.gain = nn.parameter.Parameter(torch.ones(3))
        self.heads = nn.ModuleList([nn.Linear(3, 3), nn.Dropout(0.0)])
        self.named = nn.ModuleDict({"last": nn.Linear(3, 1)})
        self.hidden, self.plain, self.trainable = [nn.Linear(1, 1)], torch.ones(1, requires_grad=True), False

    def forward(self, x, training=True):
        self.shift = self.shift + self.unsaved
        return self.named["last"](self.heads[0](self.body(x) * self.gain + self.shift)) * training
m = filled(Net())
"""
_TRAIN = """
m = filled(nn.Linear(4, 2))
def train(o, steps=3):
    for _ in range(steps):
        o.zero_grad()
        m(x.detach()).square().mean().backward()
        o.step()
"""
_SCHEDULERS = """StepLR(o,3,0.5) MultiStepLR(o,[2,5,5]) ExponentialLR(o,0.9) CosineAnnealingLR(o,4,0.01)
    LambdaLR(o,[abs,float])"""
MODULES = [
    _NET + "m(x), m(x, training=False), m.state_dict(), [k for k, _ in m.named_parameters()]",
    _NET + "[[k for k, _ in f()] for f in (m.named_modules, m.named_children, m.named_buffers)]",
    _NET + "[len(list(f())) for f in (m.modules, m.children, m.buffers, m.parameters)], m.heads[:1][0].bias",
    _NET + "m.eval().training, m.body.training, m.double().gain.dtype == torch.float64, m.float().to('cpu').cpu().train()(x)",
    _NET + "m(x).sum().backward(); m.zero_grad(); m.body.requires_grad_(False); [(w.grad, w.requires_grad) for w in m.parameters()]",
    _NET + "seen = []; m.apply(lambda part: seen.append(type(part).__name__)); seen, repr(m.heads[0]), m.extra_repr()",
    _NET + "s = {k: t + 1 for k, t in m.state_dict().items() if k != 'gain'}; tuple(m.load_state_dict(s | {'other': v}, strict=False)), m(x)",
    _NET + "twin = copy.deepcopy(m); [t.mul_(2) for t in twin.state_dict().values()]; twin(x).max(0), m(x)",
    _NET + "m.register_parameter('more', nn.Parameter(v.detach().clone())); m.add_module('act', nn.ReLU()); list(m.state_dict()), m.more",
    "m = nn.Sequential(OrderedDict(a=nn.Linear(4, 2), b=nn.ReLU())); m.add_module('c', nn.Linear(2, 1)); "
    "m.b = nn.Tanh(); filled(m)(x), m[:2](x), m.a.bias, list(m.state_dict())",
    "m, seen = nn.Sequential(nn.Tanh(), nn.ReLU()), []; hook = m[0].register_forward_hook(lambda m, i, o: seen.append((i, o)) or -o); "
    "m[1].register_forward_pre_hook(lambda m, i: i[0] + 1); z = m(x); m[0].forward(x); hook.remove(); z, m(x), seen",
    "m = filled(nn.Embedding(3, 2, sparse=True)); m(ids).sum().backward(); g = m.weight.grad.coalesce(); "
    "g.is_sparse, g.indices(), g.values(), g.size(), (g / 2).to_dense()",
    *[
        _TRAIN + f"o = torch.optim.{made}; train(o); m.weight, o.state[m.bias], o.defaults['lr'], isinstance(o, torch.optim.Optimizer)"
        for made in ["Adam(m.parameters(), 0.1)", "AdamW(m.parameters())", "RMSprop(m.parameters())", "Adagrad(m.parameters(), 0.1)"]
    ],
    *[
        _TRAIN + f"o = torch.optim.{made}; before = len(o.state); train(o); before, len(o.state), o.state_dict()['state'], o.state[x]"
        for made in ["SGD(m.parameters())", "SGD(m.parameters(), 0.1, 0.9)", "Adam(m.parameters(), amsgrad=True)"]
    ],
    _TRAIN + "o = torch.optim.Adam(m.parameters(), 0.1); train(o); o.state[m.bias]['exp_avg'].zero_(); train(o); m.bias",
    _TRAIN + "z = torch.ones(2); m.bias = nn.Parameter(z); train(torch.optim.SGD(m.parameters(), 0.1)); z, m.bias",
    _TRAIN + "z = torch.ones(2); m.bias.data = z; m.float(); z += 1; m.double(); z += 1; z, m.bias",
    _TRAIN + "train(torch.optim.SGD(m.parameters())); copy.deepcopy(m).bias.grad",
    _TRAIN + "row, kept, state = m.weight[0], (m.bias.detach(), m.weight.data.numpy()), m.state_dict(); "
    "train(torch.optim.SGD(m.parameters(), 0.1, 0.9)); row.detach(), kept, state",
    _TRAIN + "o = torch.optim.Adam(m.parameters(), 0.1); train(o); f = io.BytesIO(); torch.save([o.state_dict()], f); f.seek(0); "
    "o = torch.optim.Adam(m.parameters()); o.load_state_dict(torch.load(f)[0]); train(o); m.weight, o.state_dict()['state']",
    *[
        _TRAIN + "o = torch.optim.SGD([{'params': m.weight}, {'params': m.bias, 'lr': 0.02}], 0.01); "
        f"s = torch.optim.lr_scheduler.{made}; [(train(o, 1), s.step(), s.get_last_lr()) for _ in range(10)], m.bias, s.last_epoch"
        for made in _SCHEDULERS.split()
    ],
    *[
        _TRAIN + f"o = torch.optim.SGD([x], 1); s = torch.optim.lr_scheduler.ReduceLROnPlateau(o, '{mode}', 0.5, 1, min_lr=0.2); "
        "[(s.step(loss), o.param_groups[0]['lr']) for loss in [3, 2, 2, 2, 1, 4, 4, 4, 4, 4, 4, 4]]"
        for mode in ["min", "max"]
    ],
    """
class Warm(torch.optim.lr_scheduler.LRScheduler):
    def __init__(self, optimizer, steps):
        self.steps = steps
        super().__init__(optimizer)
    def get_lr(self):
        return [lr * min(1, self.last_epoch / self.steps) for lr in self.base_lrs]
s = Warm(torch.optim.SGD([x], 1), 2)
[(s.get_last_lr(), s.step()) for _ in range(4)]
""",
    "d = torch.utils.data.TensorDataset(p.detach(), ids); len(d), d[1], list(torch.utils.data.DataLoader(d, 2)), "
    "len(torch.utils.data.DataLoader(d, 2, drop_last=True)), torch.utils.data.Subset(d, [2, 0])[0]",
    "[len(part) for n in ([7, 3], [0.25, 0.25, 0.5]) for part in torch.utils.data.random_split(range(10), n)]",
    "torch.cat(list(torch.utils.data.DataLoader(range(9), 4, shuffle=True))).sort().values",
    """
class Pairs(torch.utils.data.Dataset):
    __len__ = lambda self: 3
    __getitem__ = lambda self, n: {"a": np.ones(2, "f4") * n, "b": (n, n / 2, str(n), ids[n])}
list(torch.utils.data.DataLoader(Pairs(), 2)), list(torch.utils.data.DataLoader(range(3), 2, collate_fn=sum)), torch.utils.data.default_collate([1, 2])
""",
]

ALL = [*TENSORS, *FUNCTIONS, *LAYERS, *MODULES]
