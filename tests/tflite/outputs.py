"""Runs a .tflite file with any build of TensorFlow Lite Micro, on each input in a file of int8.

outputs.py MODEL COUNT IN OUT    writes the COUNT outputs, and prints the input's shape and theirs
"""

import importlib
import sys
from unittest.mock import Mock

import numpy as np

# Builds from 2024 import TensorFlow, for helpers that the interpreter does not need.
sys.modules["tensorflow.python.platform"] = sys.modules["tensorflow.python.util"] = Mock()
runtime = importlib.import_module("tflite_micro.python.tflite_micro.runtime")

model_path, count, input_path, output_path = sys.argv[1:]
micro = runtime.Interpreter.from_file(model_path, arena_size=1 << 24)
outputs = range(int(count))
tensors = [micro.get_input_details(0), *map(micro.get_output_details, outputs)]
shapes = [tensor["shape"].tolist() for tensor in tensors]
print(shapes)

with open(output_path, "wb") as out:
    for x in np.fromfile(input_path, np.int8).reshape(-1, *shapes[0]):
        micro.set_input(x, 0)
        micro.invoke()
        out.writelines(micro.get_output(index).tobytes() for index in outputs)
