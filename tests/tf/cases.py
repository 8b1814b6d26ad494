"""Expressions that must mean in minigrad what they mean in TensorFlow. See `comparing.names`."""
# ruff: noqa: E501

UNARY = "abs cos exp floor negative round sigmoid sign sin square tan tanh".split()  # noqa: SIM905
BINARY = ["add", "subtract", "multiply", "divide", "maximum", "minimum", "equal", "not_equal"]
BINARY += ["less", "less_equal", "greater", "greater_equal"]
REDUCTIONS = ["sum", "mean", "prod", "max", "min", "logsumexp"]
OPERATORS = ["+", "-", "*", "/", "//", "%", "<", "<=", ">", ">=", "==", "!="]

FUNCTIONS = [
    *[f"tf.{name}(x)" for name in UNARY],
    *[f"tf.{name}(x, y), tf.{name}(x=x, y=3, name='n')" for name in BINARY],
    *[f"tf.reduce_{name}(x), tf.reduce_{name}(x, [1], True)" for name in REDUCTIONS],
    *[f"x {sign} y, x {sign} 3, 3 {sign} y, v {sign} u, x {sign} [1, 2, 3]" for sign in OPERATORS],
    *[f"np.ones(3) {sign} y, x {sign} np.full(3, 2), np.int64(2) {sign} y" for sign in OPERATORS],
    *"""
tf.sqrt(y), tf.math.rsqrt(y), tf.math.log(y), tf.math.log1p(y), tf.math.reciprocal(y)
tf.math.erf(x), tf.math.softplus(x), tf.math.ceil(x), tf.math.is_nan(x)
tf.pow(y, x), tf.pow(x, 2), x**3, 2**x, y**0.5
-x, abs(x), -v, abs(v)
tf.math.floordiv(x, y), tf.math.floormod(x, y), tf.math.squared_difference(x, y)
tf.logical_and(x > 0, y > 2), tf.logical_or(x > 0, y > 2), tf.logical_not(x > 0)
(x > 0) & (y > 2), (x > 0) | True, (x > 0) ^ (y > 2), ~(x > 0), x == None, x != None
tf.reduce_all(x > 0), tf.reduce_any(x > 0, axis=0), tf.reduce_sum(input_tensor=x, axis=ids[1])
tf.math.reduce_std(x, 0), tf.math.reduce_variance(x, axis=1, keepdims=True)
tf.reduce_mean([-1, -2]), tf.reduce_max(tf.stack([x, y]), 0), tf.reduce_sum([x, y])
tf.reduce_sum(x, [])
tf.argmax(x), tf.argmin(x), tf.argmax(x, axis=-1, output_type=tf.int32)
tf.cumsum(x), tf.cumsum(x, 1), tf.add_n([x, y, v])
tf.math.unsorted_segment_sum(x, [2, 2], 3)
tf.matmul(s, x), s @ v, tf.matmul(x, y, transpose_b=True), tf.matmul(x, y, True)
np.ones((1, 2)) @ x, tf.linalg.matvec(x, u), tf.tensordot(x, u, 1), tf.einsum("ij,kj->ik", x, y)
tf.norm(x), tf.norm(x, 1), tf.norm(x, 2), tf.norm(x, axis=1, keepdims=True), tf.norm(x, np.inf)
tf.norm(x, axis=(0, 1)), tf.norm(x, 1, (0, 1))
tf.norm(x * 0)
tf.linalg.inv(s), tf.linalg.det(s), tf.linalg.solve(s, x)
tf.linalg.trace(images), tf.linalg.diag(x), tf.linalg.diag_part(s), tf.linalg.matrix_transpose(images)
tf.linalg.global_norm([x, None, y]), tf.eye(2), tf.eye(3, dtype=tf.int32)
tf.constant(1), tf.constant(1.0), tf.constant([True]), tf.constant([1, 2.0]), tf.constant(2**40)
tf.constant([]), tf.constant(np.ones(2)), tf.constant([np.float64(1), 2.0]), tf.constant(range(3))
tf.constant(0, shape=[2]), tf.constant([1, 2, 3, 4], tf.float64, [2, 2]), tf.constant(0.1, "float64")
tf.convert_to_tensor(v), tf.convert_to_tensor([x, y]), tf.convert_to_tensor([1], dtype=tf.float32)
tf.identity(x), tf.identity(v), tf.stop_gradient(x) * y
tf.cast(x, tf.int32), tf.cast(x, tf.float64), tf.cast(x, tf.bool), tf.cast(x > 0, tf.float32)
tf.cast(y, tf.uint8), tf.cast(ids, tf.int64), tf.cast(ids, tf.float16), tf.cast(0.1, tf.float64)
tf.zeros(2), tf.ones([2, 1], tf.int32), tf.zeros(tf.shape(x)), tf.ones(x.shape), tf.zeros(())
tf.zeros_like(x), tf.ones_like(v, dtype=tf.int32), tf.fill([2], 3), tf.fill([2], u[0])
tf.range(3), tf.range(3.0), tf.range(1, 2, 0.1), tf.range(5, 0, -2), tf.range(3, dtype=tf.float32)
tf.range(tf.shape(x)[1]), tf.range(0), tf.range(0, 0.3, 0.1), tf.range(np.int64(2))
tf.linspace(0, 1, 3), tf.linspace(-1.0, 1, 5), tf.linspace(u[0], u[2], 4)
tf.shape(x), tf.shape(1), tf.shape(x, tf.int64), tf.size(x), tf.rank(x), len(x), x.ndim
x.shape, x.shape[1:], x.shape[0], x.shape + [1], x.shape.rank, x.shape.ndims, x.get_shape()
x.shape == [2, 3], x.shape != (2, 3), x.shape.as_list(), tf.TensorShape([1]), str(x.shape)
x.dtype == tf.float32, x.dtype.name, isinstance(x, tf.Tensor), isinstance(v, tf.Tensor)
tf.reshape(x, [-1]), tf.reshape(x, [tf.shape(x)[1], 2]), tf.transpose(images), tf.transpose(x, [0, 1])
tf.expand_dims(x, -1), tf.squeeze(x[None, :1]), tf.squeeze(x[None, :1], [0]), x[tf.newaxis]
tf.broadcast_to(u, [2, 3]), tf.tile(x, [1, 2]), tf.repeat(x, 2), tf.repeat(x, [1, 2], axis=0)
tf.reverse(x, [1]), tf.pad(x, [[1, 0], [0, 2]])
tf.concat([x, y], 1), tf.concat([np.ones((1, 3)), x], axis=0), tf.stack([1, u[0]]), tf.stack([x, y], 1)
tf.cast(ids, float), tf.zeros([2], dtype=float), tf.constant([1], float), tf.cast(y, tf.uint8) / 2
tf.squeeze(x[:1], []), tf.concat(x, 0), tf.clip_by_value(x, 3, 1), x[tf.constant([True, False])]
tf.unstack(x, axis=1)
tf.split(x, 3, axis=1)
tf.split(u, [1, -1])
tf.where(x > 1, x, y), tf.where(x > 1, 0, y), tf.where(x > 1), tf.where(x > 1, 1.0, 0)
tf.one_hot([[2, -1, 3]], 3), tf.one_hot(ids, depth=3, dtype=tf.int32)
tf.gather(v, [1, 1, 0])
tf.gather(v, [[1], [0]])
tf.gather(v, 1)
tf.gather(x, ids, axis=1), tf.gather(v, [0]) + v
tf.nn.embedding_lookup(v, [1, 1])
tf.gather_nd(x, [[0, 1], [1, 2], [0, 1]]), tf.boolean_mask(y, x > 1) + y[0, 0]
tf.scatter_nd([[2], [2]], x, [3, 3]), tf.scatter_nd([[0, 1]], u[:1], tf.shape(x))
tf.tensor_scatter_nd_update(x, [[1]], [u]), tf.tensor_scatter_nd_add(x, [[0, 1], [0, 1]], u[1:])
x[0], x[:, ::-1], x[..., 1], x[ids[1]], x[[0, 1]], v[1:], x[1, ids[1] : ids[0]], *x
x[x > 1] + x[0, 0]
tf.clip_by_value(x, -2, 3), tf.clip_by_norm(x, 2), tf.clip_by_norm(x, 99.0)
*tf.clip_by_global_norm([x, None, y], 2.0)[0], tf.clip_by_global_norm([x], 99)[1]
tf.nn.relu(x - 3), tf.nn.leaky_relu(x), tf.nn.leaky_relu(x, alpha=0.5), tf.nn.elu(x), tf.nn.silu(x)
tf.nn.gelu(x), tf.nn.softmax(x), tf.nn.log_softmax(x, axis=0)
tf.nn.bias_add(x, u), tf.nn.l2_loss(x), *tf.nn.moments(x, [0]), tf.nn.dropout(x, rate=0)
tf.nn.sigmoid_cross_entropy_with_logits(labels=y / 8, logits=x)
tf.nn.softmax_cross_entropy_with_logits(labels=tf.nn.softmax(y), logits=x)
tf.nn.sparse_softmax_cross_entropy_with_logits(labels=ids, logits=x)
tf.nn.conv2d(images, filters, 1, "VALID"), tf.nn.conv2d(images, filters, [1, 2, 2, 1], "SAME")
tf.nn.max_pool2d(images, 2, 2, "VALID"), tf.nn.max_pool(images, [1, 3, 3, 1], 2, "SAME")
tf.nn.avg_pool2d(images, 2, 2, "VALID"), tf.nn.avg_pool(images, ksize=3, strides=2, padding="SAME")
tf.function(lambda a: a * 2)(np.ones(2)), tf.function(jit_compile=False)(lambda a: a * a)(x)
tf.custom_gradient(lambda a, b: (a * b, lambda g: (g * a, 3 * g)))(x, y)
tf.convert_to_tensor(tf.IndexedSlices(x, [2, 2], [3, 3])), tf.IndexedSlices(x, ids, [3, 3]) * u
-tf.IndexedSlices(x, ids, tf.constant([3, 3])), tf.IndexedSlices(x, ids).dense_shape
tf.Variable(1), tf.Variable(1.0), tf.Variable(x), tf.Variable(1, dtype=tf.float64), tf.Variable(lambda: 1)
v.name, tf.Variable(1, name="a").name, v.trainable, tf.Variable(1, False).trainable, tf.Variable(1).trainable
v.read_value(), v.value(), v.assign(x), v.assign_add(y), v.assign_sub([[1] * 3] * 2)
v[0], v[0, 1].assign(9), v[0], v[:, 0].assign([7, 8])
v.scatter_add(tf.IndexedSlices(x, [1, 1])), v.scatter_sub(tf.IndexedSlices(x[:1], [0]))
v.scatter_update(tf.IndexedSlices(x[:1], [1]))
x.numpy(), u[0].numpy(), v.numpy(), int(u[1]), bool(u[1]), np.argmax(x)
str(u), str(ids[0]), repr(u), repr(x), repr(ids[0]), repr(v), f"{u} {u[0]} {u[1]:.2f}"
keras.activations.softmax(x), keras.activations.sigmoid(x), keras.activations.linear(x)
keras.activations.get("relu")(x), keras.activations.get(None)(x), keras.activations.leaky_relu(x)
keras.activations.relu(x), keras.activations.tanh(x), keras.activations.softplus(x)
keras.activations.elu(x), keras.activations.silu(x)
keras.losses.MSE(y, x), keras.losses.MAE(y, x), keras.losses.huber(y, x, 2.0)
keras.losses.binary_crossentropy(y / 8, x, True), keras.losses.binary_crossentropy(y / 8, y / 9)
keras.losses.categorical_crossentropy(tf.one_hot(ids, 3), x, from_logits=True)
keras.losses.sparse_categorical_crossentropy(ids, tf.nn.softmax(x))
keras.losses.MeanSquaredError()(y, x), keras.losses.MeanSquaredError(reduction="sum")(y, x)
keras.losses.MeanSquaredError(reduction="none")(u, u[:, None] * 2), keras.losses.MeanSquaredError(reduction=None)(u, u * 2)
keras.losses.MeanAbsoluteError()(y_true=y, y_pred=x, sample_weight=[1, 3]), keras.losses.Huber(2.0)(y, x)
keras.losses.BinaryCrossentropy(from_logits=True)(np.array([0, 1, 1]), u[:, None])
keras.losses.BinaryCrossentropy()([[1.0]], [[0.0]]), keras.losses.BinaryCrossentropy()(np.array([1, 0, 1]), u / 5)
keras.losses.BinaryCrossentropy()(tf.ones([2, 3]), keras.activations.sigmoid(9 * x))
keras.losses.CategoricalCrossentropy()(tf.one_hot(ids, 3), tf.nn.softmax(x))
keras.losses.SparseCategoricalCrossentropy(from_logits=True)(ids, x, np.array([[2.0], [0.5]]))
keras.losses.SparseCategoricalCrossentropy(reduction="none")(np.array([[1.0], [2.0]]), keras.activations.softmax(9 * x))
keras.initializers.Zeros()((2,)), keras.initializers.Ones()((1, 2), dtype="float64")
keras.initializers.Constant(3)((2, 2)), keras.initializers.get("ones")((2,))
""".strip().splitlines(),
]

# At a corner there is none, and TensorFlow's leaves out the term that mixes labels and logits.
NO_SECOND_DERIVATIVE = [
    "tf.norm(x * 0)",
    "tf.nn.softmax_cross_entropy_with_logits(labels=tf.nn.softmax(y), logits=x)",
]

# These run outside a tape, since they leave it.
PLAIN = """
np.sum(x), np.mean([u[0], u[1]]), np.exp(x), np.array(x), np.reshape(x, -1), np.maximum(x, y)
round(u[0] / 3), round(u[0] / 3, 2), 2.0 in u, keras.metrics.BinaryAccuracy().name
float(u[0]), "%.1f" % u[0], np.concatenate([u, u]), np.allclose(x, x), np.asarray(v, float)
keras.metrics.Mean().result(), keras.metrics.Mean(name="m")(x), keras.metrics.Mean()(x, [1, 3])
keras.metrics.Accuracy()([1, 2], [1, 3]), keras.metrics.BinaryAccuracy()([1, 0, 1], u[:, None] / 5)
keras.metrics.CategoricalAccuracy()(y, x), keras.metrics.SparseCategoricalAccuracy()(ids, x, [1, 3])
keras.metrics.MeanSquaredError()(y, x), keras.metrics.MeanAbsoluteError()([1, 2], [1, 5])
list(tf.data.Dataset.from_tensor_slices([[1, 2], [3, 4]])), len(tf.data.Dataset.from_tensor_slices(u))
list(tf.data.Dataset.from_tensor_slices((u, {"a": np.ones(3)})).batch(2).prefetch(tf.data.AUTOTUNE))
list(tf.data.Dataset.from_tensor_slices(u).batch(2, drop_remainder=True).as_numpy_iterator())
list(tf.data.Dataset.from_tensor_slices((x, ids)).map(lambda a, b: (a * 2, b)).take(1).shuffle(9))
list(tf.data.Dataset.from_tensor_slices(u).shuffle(1)), tf.random.shuffle([[1, 2]])
""".strip().splitlines()

# Each is an error in both, and ours has these words of advice.
ERRORS = {
    "tf.cast": "x + ids[0]; x * tf.ones(3, tf.float64); ids * 2.0; ids / 2.5; x == ids[0]; "
    "tf.add(1, 2.0); tf.exp(ids); tf.reduce_sum(x > 0); tf.constant(1.5, tf.int32); x.astype(int); "
    "tf.where(x, x, y); tf.concat([u, ids], 0); v.assign(tf.ones([2, 3], tf.int32)); -(x > 0); "
    "tf.convert_to_tensor(x, tf.float64); tf.where(x > 0, 1, 0.5); tf.one_hot([1.0], 2)",
    "tf.reduce_sum": "x.sum(); v.mean(); x.max(0)",
    "tf.reshape": "x.reshape(-1)",
    "tf.transpose": "x.T",
    "GradientTape": "x.backward(); v.grad",
    r"\.numpy\(\)": "u[0].item(); x.exp(); x.tolist()",
    "assign_add": "v.__iadd__(1); v.__imul__(2); x.__setitem__(0, 1); v.__setitem__(0, 1)",
    "tf.gather": "u[ids]; x[np.array([0, 1])]; x[:, [0, 1]]",
    "convert_to_tensor": "g + g; g / 2; 0 + g; g[0]; g.numpy()",
    "shape": "x @ u; v.assign_add(1.0); v.assign(u); tf.convert_to_tensor(tf.IndexedSlices(x, ids))",
    "-1": "tf.gather(x, [-1]); tf.gather_nd(x, [[-1]]); tf.scatter_nd([[-1]], [1], [2])",
    "arguments only": "tf.reduce_sum(x, dim=0); tf.concat([x, y]); keras.layers.Dense()",
    "learning_rate": "keras.optimizers.SGD(lr=0.1); keras.optimizers.Adam().lr",
    "stores nothing": "keras.optimizers.SGD().zero_grad(); keras.layers.Dense(1).zero_grad()",
    "apply_gradients": "keras.optimizers.SGD().step()",
    "tf.math.log": "tf.log(x)",
    "tf.constant": "tf.Tensor([1.0])",
    r"(?s)failed.*t\.shape": "tf.reduce_sum(x, 5); tf.nn.softmax(x, 2); "
    "tf.gather(x, ids, axis=4); tf.zeros(-1); "
    "tf.tile(x, [2]); tf.reverse(x, [2]); tf.linalg.inv(s * 0); tf.squeeze(x, 2)",
    "add up to 3": "tf.split(u, [1, 1])",
}

# TensorFlow answers these, and minigrad says what to write.
REFUSED = {
    "tape.gradient": "keras.Sequential().fit; keras.Sequential().compile",
    "arguments only": "tf.cumsum(x, reverse=True); tf.gather(u, ids, batch_dims=0); "
    "keras.layers.Embedding(3, 2, mask_zero=True); tf.Variable(1.0, shape=[]); "
    "keras.losses.BinaryCrossentropy(label_smoothing=0.1); tf.nn.dropout(x, 0.5, seed=1)",
    "first course": "tf.sort; keras.layers.LSTM; tf.nn.top_k",
    "as_list": "x.shape.num_elements()",
    "dict key": "v.ref(); x.ref()",
    "from_tensor_slices": "tf.data.Dataset.range(3); tf.data.Dataset.from_tensor_slices(u).repeat()",
    r"dir\(\)": "keras.metrics.Mean().get_config; keras.optimizers.SGD().get_config; "
    "keras.losses.Huber().get_config",
    "Sequential": "keras.layers.Dense(1)(keras.Input((2,)))",
    "from_logits": "keras.losses.SparseCategoricalCrossentropy()(ids, x); "
    "keras.losses.BinaryCrossentropy()(y / 8, x)",
    "tf.cast": "ids * np.array([1.5, 2]); x * (x > 1)",
    "shape": "keras.losses.MSE(u, u[:, None] + u)",
}
