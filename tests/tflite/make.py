"""Writes the files in keras/: untrained networks, converted as Keras users convert theirs.

It needs TensorFlow, which the tests do not.
"""

from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from keras import layers as L

CLASSES = 4
IMAGE, STREAM, ROW = (11, 10, 3), (30, 3), (7,)


def head(activation="softmax"):
    return L.Dense(CLASSES, activation=activation, bias_initializer="random_normal")


def conv(kind, *sizes, **settings):
    return kind(*sizes, bias_initializer="random_normal", **settings)


def networks():
    """Each file's name, input shape, layers and ends, and the spread of its input."""
    mobile = [
        conv(L.Conv2D, 6, 3, strides=2, padding="same"),
        L.BatchNormalization(),
        L.ReLU(6.0),
        conv(L.DepthwiseConv2D, 3, padding="same", activation="relu6"),
        conv(L.SeparableConv2D, 9, 2, depth_multiplier=2, activation="relu"),
        L.GlobalAveragePooling2D(),
        L.Dropout(0.2),
        head(),
    ]
    yield "image-mobile", IMAGE, mobile, tf.float32, 9.0
    pools = [
        conv(L.Conv2D, 5, (2, 3), strides=(1, 2), activation="relu"),
        L.AveragePooling2D(3, strides=2, padding="same"),
        L.MaxPooling2D((2, 1), strides=1, padding="same"),
        L.Flatten(),
        conv(L.Dense, 9),
        head(None),
    ]
    yield "image-pools", IMAGE, pools, tf.int8, 1.0
    headless = [
        L.ZeroPadding2D(((0, 1), (1, 0))),
        conv(L.Conv2D, 6, 3, strides=2),
        L.MaxPooling2D(),
        L.ReLU(),
        conv(L.Conv2D, CLASSES, 2, padding="same", groups=2),
        L.GlobalAveragePooling2D(keepdims=True),
        L.Flatten(),
        L.Softmax(),
    ]
    yield "image-no-dense", IMAGE, headless, tf.uint8, 2.3
    wide = [conv(L.Conv2D, 4, 2, activation="relu", use_bias=False), L.Flatten(), head()]
    yield "image-wide", IMAGE, wide, tf.float32, 0.37

    mean = [
        conv(L.Conv1D, 7, 4, strides=2, padding="same", activation="relu"),
        L.MaxPooling1D(),
        conv(L.DepthwiseConv1D, 3, activation="relu"),
        L.GlobalAveragePooling1D(),
        head(),
    ]
    yield "stream-mean", STREAM, mean, tf.float32, 1.0
    steps = [
        conv(L.Conv1D, 5, 1, activation="relu"),
        L.AveragePooling1D(3),
        conv(L.Conv1D, 6, 3, padding="causal", activation="relu"),
        L.GlobalMaxPooling1D(),
        head(),
    ]
    yield "stream-steps", STREAM, steps, tf.int8, 1.7
    folded = [L.Reshape((6, 5, 3)), L.MaxPooling2D(), L.Flatten(), head()]
    yield "stream-folded", STREAM, folded, tf.int8, 0.6

    yield "row-deep", ROW, [conv(L.Dense, 12, activation="relu"), head()], tf.float32, 1.0
    yield "row-linear", ROW, [head(None)], tf.int8, 1.2
    per_tensor = [conv(L.Dense, 8, activation="relu6"), head()]
    yield "row-per-tensor", ROW, per_tensor, tf.int8, 5.0

    yield "refused-sigmoid", ROW, [L.Dense(1, activation="sigmoid")], tf.int8, 1.0
    yield "refused-rescaling", ROW, [L.Rescaling(0.5, 1), L.ReLU(), head()], tf.int8, 1.0
    yield "refused-dilation", STREAM, [L.Conv1D(2, 3, dilation_rate=2), L.Flatten()], tf.int8, 1.0
    yield "refused-int16", ROW, [head()], tf.int16, 1.0

    yield "image-residual", IMAGE, [residual, L.GlobalAveragePooling2D(), head()], tf.int8, 2.0
    permuted = [
        L.Permute((3, 1, 2)),
        conv(L.Conv2D, 5, 2, activation="relu"),
        L.Permute((2, 1, 3)),
        L.Flatten(),
        head(),
    ]
    yield "image-permuted", IMAGE, permuted, tf.float32, 1.3
    planar = [L.Permute((2, 3, 1)), conv(L.Conv2D, 2, 3), L.Flatten(), head()]
    yield "refused-channels-first", (3, 6, 6), planar, tf.int8, 1.0


def residual(x):
    """Three sums: with the network's input, as in ResNet, and of two branches."""
    x = L.Add()([x, conv(L.Conv2D, IMAGE[2], 3, padding="same")(x)])
    x = conv(L.Conv2D, 6, 3, padding="same", activation="relu")(x)
    inner = conv(L.Conv2D, 5, 3, padding="same", activation="relu")(x)
    x = L.ReLU()(L.Add()([conv(L.Conv2D, 6, 3, padding="same")(inner), x]))
    pooled = L.MaxPooling2D(padding="same")(conv(L.Conv2D, 7, 3, padding="same")(x))
    return L.Add()([pooled, conv(L.Conv2D, 7, 1, strides=2)(x)])


def convert(name, shape, stack, ends, spread):
    x = start = keras.Input(shape)
    for layer in stack:
        x = layer(x)
    converter = tf.lite.TFLiteConverter.from_keras_model(keras.Model(start, x))
    data = np.random.default_rng(0).normal(0.3 * spread, spread, (50, 1, *shape))
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([x] for x in data.astype(np.float32))
    converter.target_spec.supported_ops = [
        tf.lite.OpsSet.EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8
        if ends == tf.int16
        else tf.lite.OpsSet.TFLITE_BUILTINS_INT8
    ]
    converter.inference_input_type = converter.inference_output_type = ends
    # As TensorFlow wrote dense layers before version 2.16.
    converter._experimental_disable_per_channel_quantization_for_dense_layers = "per-tensor" in name
    (Path(__file__).parent / "keras" / f"{name}.tflite").write_bytes(converter.convert())


keras.utils.set_random_seed(0)
for network in networks():
    convert(*network)
